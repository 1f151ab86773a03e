package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

const receiptName = "receipt.json"

// The states of a receipt.
const (
	prepared   = "prepared"
	applied    = "applied"
	rolledBack = "rolled-back"
	restored   = "restored"
)

// A Receipt records one apply, in the format that dsh-kimi-channel-guard also writes.
type Receipt struct {
	Format    int       `json:"format"`
	Root      string    `json:"root"`
	Package   string    `json:"package"`
	Version   string    `json:"version"`
	State     string    `json:"state"`
	CreatedAt time.Time `json:"createdAt"`
	// Guard is our version. dsh-kimi-channel-guard's receipts have none.
	Guard string  `json:"guard,omitempty"`
	Files []entry `json:"files"`

	file *disk.File
}

type entry struct {
	Relative   string      `json:"relative"`
	BeforeHash string      `json:"beforeHash"`
	AfterHash  string      `json:"afterHash"`
	Mode       uint32      `json:"mode"`
	Backup     string      `json:"backup"`
	Owner      *disk.Owner `json:"owner,omitempty"`
}

var backupName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+\.original$`) })

// ReadReceipt reads a receipt that may name only the given files.
func ReadReceipt(path string, allowed []string) (*Receipt, error) {
	file, err := disk.Read(path)
	if err != nil {
		return nil, err
	}
	receipt, err := parseReceipt(file.Data, allowed)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable receipt: %w", path, err)
	}
	receipt.file = file
	return receipt, nil
}

func parseReceipt(data []byte, allowed []string) (*Receipt, error) {
	r := &Receipt{}
	if err := disk.ParseJSON(data, r); err != nil {
		return nil, err
	}
	if r.Format != 1 {
		return nil, fmt.Errorf("its format is %d, and this release reads format 1", r.Format)
	}
	if !filepath.IsAbs(r.Root) || len(r.Files) == 0 {
		return nil, errors.New("it names no package directory or no files")
	}
	for _, e := range r.Files {
		switch {
		case !slices.Contains(allowed, e.Relative):
			return nil, fmt.Errorf("it names %q, which is not a file that the guard changes", e.Relative)
		case !backupName().MatchString(e.Backup):
			return nil, fmt.Errorf("it names the backup %q, which is not N.original", e.Backup)
		case e.Mode == 0 || e.Mode > 0o7777:
			return nil, fmt.Errorf("it gives %s the mode %d", e.Relative, e.Mode)
		}
	}
	return r, nil
}

// receipts returns the package's receipts, newest first, and what was wrong with the first that could not be read.
func (s *Store) receipts() (found []*Receipt, unreadable error) {
	for _, dir := range s.BackupDirs {
		for _, run := range s.runs(dir) {
			receipt, err := ReadReceipt(filepath.Join(run, receiptName), s.Files)
			if err == nil {
				found = append(found, receipt)
			} else if unreadable == nil && !errors.Is(err, fs.ErrNotExist) {
				unreadable = err
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *Receipt) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return found, unreadable
}

func (s *Store) runs(backupDir string) (dirs []string) {
	parent := filepath.Join(backupDir, disk.Key(s.Root))
	entries, _ := os.ReadDir(parent) // No directory, no runs.
	for _, run := range entries {
		if run.IsDir() {
			dirs = append(dirs, filepath.Join(parent, run.Name()))
		}
	}
	return dirs
}

func (r *Receipt) live() bool { return r.State == applied || r.State == prepared }

func (r *Receipt) entry(relative string) *entry {
	if i := slices.IndexFunc(r.Files, func(e entry) bool { return e.Relative == relative }); i >= 0 {
		return &r.Files[i]
	}
	return nil
}

// made reports whether the receipt's apply left relative with this hash.
func (r *Receipt) made(relative, hash string) bool {
	e := r.entry(relative)
	return e != nil && e.AfterHash == hash
}

// inForce reports whether any of the package's files is as the receipt's apply left it.
func (r *Receipt) inForce(files map[string]*disk.File) bool {
	return slices.ContainsFunc(r.Files, func(e entry) bool {
		return files[e.Relative] != nil && disk.Hash(files[e.Relative].Data) == e.AfterHash
	})
}

// original returns what current was before the receipt's apply, from its verified backup.
func (r *Receipt) original(e *entry, current *disk.File) (*disk.File, error) {
	saved, err := disk.Read(filepath.Join(filepath.Dir(r.file.Path), e.Backup))
	if err != nil {
		return nil, err
	}
	if disk.Hash(saved.Data) != e.BeforeHash {
		return nil, fmt.Errorf("the backup %s was altered: its SHA-256 is not the one in the receipt; %s", saved.Path, cutAdvice)
	}
	original := &disk.File{Path: current.Path, Data: saved.Data, Mode: fileMode(e.Mode), Owner: current.Owner}
	if e.Owner != nil {
		original.Owner = e.Owner
	}
	return original, nil
}

// become changes the receipt's state and keeps any key that this release does not know.
func (r *Receipt) become(state string) *change {
	var fields map[string]json.RawMessage
	_ = disk.ParseJSON(r.file.Data, &fields) // It has been parsed before.
	fields["state"], _ = json.Marshal(state)
	return &change{old: r.file, new: private(r.file.Path, encode(fields))}
}

func encode(value any) []byte {
	data, _ := json.MarshalIndent(value, "", "  ") // Only plain data is passed.
	return append(data, '\n')
}

// A receipt holds a Unix mode; Go keeps the three high bits elsewhere.
var highBits = [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid}

func unixMode(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for i, bit := range highBits {
		if mode&bit != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}

func fileMode(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for i, bit := range highBits {
		if bits&(0o1000<<i) != 0 {
			mode |= bit
		}
	}
	return mode
}

// lineage returns the receipts that lead from a file back to its original, newest first.
// It follows hashes, which stay true whatever became of a receipt's state.
func lineage(receipts []*Receipt, relative, hash string) (chain []*Receipt) {
	for {
		i := slices.IndexFunc(receipts, func(r *Receipt) bool { return r.made(relative, hash) && !slices.Contains(chain, r) })
		if i < 0 {
			return chain
		}
		chain, hash = append(chain, receipts[i]), receipts[i].entry(relative).BeforeHash
	}
}
