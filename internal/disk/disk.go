// Package disk owns every read of other programs' files, which may be huge, special, or deleted
// at any moment. It also makes directories that stay their user's own.
package disk

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MaxSize is the largest file that is read.
const MaxSize = 8 << 20

// ErrTooLarge means that a file has more than MaxSize bytes.
var ErrTooLarge = errors.New("over the limit of 8 MiB")

// A File is a regular file's content and what must be kept when it is replaced.
type File struct {
	Path string
	Data []byte
	Mode fs.FileMode
	// Owner is nil on Windows, where a new file inherits its directory's access list.
	Owner *Owner
	// Stamp tells later whether the file still has this content.
	Stamp Stamp
}

// An Owner is a Unix user and group.
type Owner struct {
	UID, GID int
}

// Hash returns the SHA-256 of data, in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Key names a package in the state directory. Users' backups and holds are stored under it, and
// dsh-kimi-channel-guard makes the same key, so it can never change.
func Key(root string) string {
	return Hash([]byte(root))[:24]
}

// Read returns a regular file of at most MaxSize bytes.
func Read(path string) (*File, error) {
	handle, err := open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = handle.Close() }()
	info, err := handle.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	// The stamp is taken first, so that it cannot vouch for a write that the read missed.
	stamp := settledStamp(info)
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), MaxSize)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(handle, MaxSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxSize {
		return nil, fmt.Errorf("%s is %w", path, ErrTooLarge)
	}
	return &File{Path: path, Data: data.Bytes(), Mode: info.Mode(), Owner: OwnerOf(info), Stamp: stamp}, nil
}

// ReadInside reads the file at a slash-separated path in root, which must be a real path. It
// follows links, but not out of root. The File's Path is the real one.
func ReadInside(root, relative string) (*File, error) {
	path, err := realPath(root, relative)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", relative, fs.ErrNotExist)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", relative, err)
	}
	if inside, err := filepath.Rel(root, path); err != nil || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("%s is a symbolic link to a file outside the package", relative)
	}
	return Read(path)
}

// realPath is EvalSymlinks without looking at each directory of root again for every file.
func realPath(root, relative string) (string, error) {
	path := root
	for name := range strings.SplitSeq(relative, "/") {
		path = filepath.Join(path, name)
		info, err := os.Lstat(path)
		if err != nil {
			return "", err
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			return filepath.EvalSymlinks(filepath.Join(root, relative))
		}
	}
	return path, nil
}

// TrimBOM drops a byte order mark, as Node does when it reads a module or a package.json.
func TrimBOM(data []byte) []byte {
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// ParseJSON reads JSON that may begin with a byte order mark.
func ParseJSON(data []byte, into any) error {
	return json.Unmarshal(TrimBOM(data), into)
}

// ReadJSON is Read, then ParseJSON.
func ReadJSON(path string, into any) error {
	file, err := Read(path)
	if err != nil {
		return err
	}
	if err := ParseJSON(file.Data, into); err != nil {
		return fmt.Errorf("%s is not valid JSON in UTF-8: %w", path, err)
	}
	return nil
}

// SameFile reports whether two paths lead to one file or directory that exists.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
