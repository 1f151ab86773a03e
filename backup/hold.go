package backup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// A hold keeps the guard off a package that the user has restored.
type hold struct {
	Format int `json:"format"`
	// Paths are the package's real path and the links that led to it.
	Paths []string `json:"paths"`
	// Restoring is set until the restore has finished, so that the next run can finish it.
	Restoring *Request `json:"restoring,omitempty"`
}

// HoldDir is where a state directory keeps holds.
func HoldDir(stateDir string) string { return filepath.Join(stateDir, "holds") }

func (s *Store) holdPath(stateDir string) string {
	return filepath.Join(HoldDir(stateDir), disk.Key(s.Root)+".json")
}

// holds returns the files that keep the guard off this package. The one under its own key counts
// even if it is damaged. Another counts if it was made for a link that now leads here.
func (s *Store) holds() (paths []string) {
	for _, stateDir := range s.StateDirs {
		for _, entry := range disk.List(HoldDir(stateDir)) {
			path := filepath.Join(HoldDir(stateDir), entry.Name())
			if path == s.holdPath(stateDir) || slices.ContainsFunc(readHold(path).Paths, s.isAt) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// readHold returns an empty hold for a file that is damaged or is no hold.
func readHold(path string) (h hold) {
	if filepath.Ext(path) != ".json" || disk.ReadJSON(path, &h) != nil {
		return hold{}
	}
	return h
}

// isAt reports whether path leads to the package.
func (s *Store) isAt(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && resolved == s.Root
}

// Held reports whether the user has restored the package and not applied since.
func (s *Store) Held() bool { return len(s.holds()) > 0 }

// LiftHold lets the guard patch the package again.
func (s *Store) LiftHold() error {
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
	for _, stateDir := range s.StateDirs {
		if request := readHold(s.holdPath(stateDir)).Restoring; request != nil {
			return request
		}
	}
	return nil
}

// addHold makes a transaction begin with a hold that names the request, and end with one that does not.
// The hold goes in the first state directory, and replaces any that the others have.
func (s *Store) addHold(t *transaction, request Request) {
	paths := append([]string{s.Root}, s.Aliases...)
	for i, stateDir := range s.StateDirs {
		path := s.holdPath(stateDir)
		if old, _ := disk.Read(path); i == 0 || old != nil {
			begun := ownFile(path, encode(hold{Format: 1, Paths: paths, Restoring: &request}))
			t.records = append(t.records, change{old: old, new: begun})
			t.done = append(t.done, change{old: begun, new: ownFile(path, encode(hold{Format: 1, Paths: paths}))})
		}
	}
}
