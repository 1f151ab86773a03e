package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// Beside each receipt lie its backups, named 0.original, 1.original and so on.
const receiptName, backupSuffix = "receipt.json", ".original"

// The states of a receipt.
const (
	prepared   = "prepared"    // The backups are made, and the files may or may not be changed.
	applied    = "applied"     // Every file was changed.
	rolledBack = "rolled-back" // The apply was killed, and a later run took it back.
	restored   = "restored"    // The user undid the apply.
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
	Guard string `json:"guard,omitempty"`
	// KimiUnprotected is set if Kimi was still wrong after the apply, so that nobody is sent back to this version.
	KimiUnprotected bool    `json:"kimiUnprotected,omitempty"`
	Files           []entry `json:"files"`

	// file is the receipt as it was read.
	file *disk.File
}

// An entry records one changed file.
type entry struct {
	Relative   string `json:"relative"`
	BeforeHash string `json:"beforeHash"`
	AfterHash  string `json:"afterHash"`
	// Mode is for the format's other readers. A restore keeps the mode and owner that the file has by then.
	Mode   fs.FileMode `json:"mode"`
	Backup string      `json:"backup"`
}

// ReadReceipt reads a receipt, and refuses one that names a file which the guard would never change.
func ReadReceipt(path string) (*Receipt, error) {
	file, err := disk.Read(path)
	if err != nil {
		return nil, err
	}
	receipt, err := parseReceipt(file.Data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable receipt: %w", path, err)
	}
	receipt.file = file
	return receipt, nil
}

func parseReceipt(data []byte) (*Receipt, error) {
	r := &Receipt{}
	if err := disk.ParseJSON(data, r); err != nil {
		return nil, fmt.Errorf("it is not valid JSON in UTF-8: %w", err)
	}
	if r.Format != 1 {
		return nil, fmt.Errorf("its format is %d, and this release reads format 1", r.Format)
	}
	if !filepath.IsAbs(r.Root) || len(r.Files) == 0 {
		return nil, errors.New("it names no package directory or no files")
	}
	for _, e := range r.Files {
		switch {
		case !disk.IsPackageScript(e.Relative):
			return nil, fmt.Errorf("it names %q, which is not a file that the guard changes", e.Relative)
		case !isBackupName(e.Backup):
			return nil, fmt.Errorf("it names the backup %q, which is not N.original", e.Backup)
		}
	}
	return r, nil
}

func isBackupName(name string) bool {
	number, hasSuffix := strings.CutSuffix(name, backupSuffix)
	_, err := strconv.ParseUint(number, 10, 32)
	return hasSuffix && err == nil
}

// isOurs tells our receipts from dsh-kimi-channel-guard's.
func (r *Receipt) isOurs() bool { return r.Guard != "" }

// isUndone reports whether the receipt says that its apply was taken back.
func (r *Receipt) isUndone() bool { return r.State != applied && r.State != prepared }

// withState is the change that gives the receipt a new state. It keeps any key that this release does not know.
func (r *Receipt) withState(state string) change {
	var fields map[string]json.RawMessage
	_ = disk.ParseJSON(r.file.Data, &fields) // It has been parsed before.
	fields["state"], _ = json.Marshal(state)
	return change{old: r.file, new: ownFile(r.file.Path, encode(fields))}
}

// beforeApply returns one file's content from before the receipt's apply. current is what the file has now.
// The result has the hash that the receipt recorded, or there is an error.
func (s *Store) beforeApply(r *Receipt, e entry, current []byte) ([]byte, error) {
	path := filepath.Join(filepath.Dir(r.file.Path), e.Backup)
	saved, err := disk.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Cutting the patch block stands in for a lost backup, if it gives the same bytes.
		if cut := s.Cut(current); disk.Hash(cut) == e.BeforeHash {
			return cut, nil
		}
		return nil, fmt.Errorf("the backup %s of %s is gone", path, e.Relative)
	case err != nil:
		return nil, err
	case disk.Hash(saved.Data) != e.BeforeHash:
		return nil, fmt.Errorf("the backup %s was altered: its SHA-256 is not the one in the receipt", path)
	}
	return saved.Data, nil
}

func encode(value any) []byte {
	data, _ := json.MarshalIndent(value, "", "  ") // Only plain data is passed.
	return append(data, '\n')
}
