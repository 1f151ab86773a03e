package backup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// A hold keeps the guard off a package that the user has restored.
type hold struct {
	Format int      `json:"format"`
	Paths  []string `json:"paths"`
	// Restoring is set until the restore has finished, so that the next run can finish it.
	Restoring *Request `json:"restoring,omitempty"`
}

// HoldDir is where holds are kept.
func HoldDir(stateDir string) string { return filepath.Join(stateDir, "holds") }

func (s *Store) holdPath() string {
	return filepath.Join(HoldDir(s.StateDir), disk.Key(s.Root)+".json")
}

// holds returns the files that hold this package: its own, readable or not, and any that was made
// for a path that now leads here.
func (s *Store) holds() (paths []string) {
	entries, _ := os.ReadDir(HoldDir(s.StateDir)) // No directory, no holds.
	for _, entry := range entries {
		path := filepath.Join(HoldDir(s.StateDir), entry.Name())
		var h hold
		if path == s.holdPath() || (filepath.Ext(path) == ".json" && disk.ReadJSON(path, &h) == nil && slices.ContainsFunc(h.Paths, s.isAt)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *Store) isAt(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && resolved == s.Root
}

// Held reports whether the user has restored the package and not applied since.
func (s *Store) Held() bool { return len(s.holds()) > 0 }

// Lift ends the hold.
func (s *Store) Lift() error {
	for _, path := range s.holds() {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// FinishRestore completes a restore that was cut short, if there is one.
func (s *Store) FinishRestore() (err error) {
	if request := s.unfinishedRestore(); request != nil {
		_, err = s.Restore(*request)
	}
	return err
}

func (s *Store) unfinishedRestore() *Request {
	var h hold
	_ = disk.ReadJSON(s.holdPath(), &h) // A hold that cannot be read still holds, and names nothing to finish.
	return h.Restoring
}

// holdChanges returns the first and the last change of a restore.
func (s *Store) holdChanges(request Request) (begin, end *change) {
	h := hold{Format: 1, Paths: append([]string{s.Root}, s.Aliases...), Restoring: &request}
	old, _ := disk.Read(s.holdPath())
	begin = &change{old: old, new: private(s.holdPath(), encode(h))}
	h.Restoring = nil
	return begin, &change{old: begin.new, new: private(s.holdPath(), encode(h))}
}
