// Package disk owns reading files that cannot be trusted to be small or regular, and making
// directories that stay their user's own.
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
	"syscall"
)

// MaxSize is the largest file that is read.
const MaxSize = 8 << 20

// A File is a regular file's content and what must be kept when it is replaced.
type File struct {
	Path string
	Data []byte
	Mode fs.FileMode
	// Owner is nil on Windows, where a new file inherits its directory's access list.
	Owner *Owner
}

// An Owner is a Unix user and group.
type Owner struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// Hash returns the SHA-256 of data, in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Key names a package in the state directory.
func Key(root string) string {
	return Hash([]byte(root))[:24]
}

// Read returns a regular file of at most MaxSize bytes.
func Read(path string) (*File, error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	handle, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), MaxSize)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(handle, MaxSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, MaxSize>>20)
	}
	return &File{Path: path, Data: data.Bytes(), Mode: info.Mode(), Owner: OwnerOf(info)}, nil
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
		if info, err := os.Lstat(path); err != nil || info.Mode().Type()&^fs.ModeDir != 0 {
			return filepath.EvalSymlinks(filepath.Join(root, relative))
		}
	}
	return path, nil
}

// ParseJSON reads JSON as Node reads a package.json: a byte order mark is allowed.
func ParseJSON(data []byte, into any) error {
	return json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), into)
}

// ReadJSON is Read, then ParseJSON.
func ReadJSON(path string, into any) error {
	file, err := Read(path)
	if err != nil {
		return err
	}
	if err := ParseJSON(file.Data, into); err != nil {
		return fmt.Errorf("%s is not valid: %w", path, err)
	}
	return nil
}

// MakeDir makes a directory and its missing parents with mode 0700, and returns those that it made.
func MakeDir(dir string) (made []string, err error) {
	if _, err := os.Stat(dir); err == nil || filepath.Dir(dir) == dir {
		return nil, err
	}
	if made, err = MakeDir(filepath.Dir(dir)); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		return made, nil
	} else if err != nil {
		return nil, err
	}
	Adopt(dir)
	return append(made, dir), os.Chmod(dir, 0o700)
}

// Adopt gives what root has made in a user's directory to that user, who could otherwise not run
// the guard again after one sudo.
func Adopt(path string) {
	if os.Geteuid() != 0 {
		return
	}
	if info, err := os.Stat(filepath.Dir(path)); err == nil {
		owner := OwnerOf(info)
		_ = os.Lchown(path, owner.UID, owner.GID) // A file system without owners has nothing to repair.
	}
}
