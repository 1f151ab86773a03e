// Package guard owns the check, apply and restore flows, which join the proof to the backups.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// changeRetries bounds how often an apply starts again because the package changed under it.
const changeRetries = 3

// A Guard runs the flows on the package that its query finds.
type Guard struct {
	Query      locate.Query
	backupDirs []string
	prover     prover.Prover
}

// New returns a Guard that keeps backups in backupDir, or in the state directory if that is "".
func New(query locate.Query, backupDir string) (*Guard, error) {
	g := &Guard{Query: query, prover: prover.Prover{StateDir: locate.StateDir()}}
	for _, dir := range []string{cmp.Or(backupDir, locate.StateDir()), locate.StateDir(), locate.RivalStateDir()} {
		full, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(g.backupDirs, full) {
			g.backupDirs = append(g.backupDirs, full)
		}
	}
	return g, nil
}

func (g *Guard) store(pkg locate.Package) *backup.Store {
	return &backup.Store{
		Package: locate.Name, Root: pkg.Root, Version: pkg.Version, Files: patch.WriteOrder,
		StateDir: g.prover.StateDir, BackupDirs: g.backupDirs, HasBlock: patch.HasBlock, Cut: patch.Cut,
	}
}

// locked finds the package, takes its lock, recovers from any killed run, and calls work.
func (g *Guard) locked(query locate.Query, work func(locate.Package, *backup.Store) error) error {
	pkg, err := query.Find()
	if err != nil {
		return err
	}
	store := g.store(pkg)
	unlock, err := store.Lock()
	if err != nil {
		return withRemedy(err)
	}
	defer unlock()
	if err := store.Recover(); err != nil {
		return withRemedy(fmt.Errorf("recovering from an interrupted run: %w", err))
	}
	return withRemedy(work(pkg, store))
}

func withRemedy(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w; free some disk space and try again", err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w; run as the user who owns that directory, or make it writable", err)
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%w; check DSH_HOME and --backup-dir", err)
	case errors.Is(err, backup.ErrChanged):
		return fmt.Errorf("%w; try again once the install has finished", err)
	}
	return err
}

// Check reports on the package and writes nothing to it.
func (g *Guard) Check() (*Report, error) {
	pkg, err := g.Query.Find()
	if err != nil {
		return nil, err
	}
	return newReport(pkg, g.prover.Prove(pkg.Root), g.store(pkg).Held()), nil
}

// Apply is the user's apply, which lifts a hold. An unsupported package is a report, not an error.
func (g *Guard) Apply() (*Applied, error) { return g.apply(true) }

// Maintain is the watcher's apply. It leaves a held package alone, and reports only that it is held.
func (g *Guard) Maintain() (*Applied, error) { return g.apply(false) }

func (g *Guard) apply(lift bool) (result *Applied, err error) {
	for range changeRetries {
		err = g.locked(g.Query, func(pkg locate.Package, store *backup.Store) error {
			if !lift && store.Held() {
				_ = store.FinishRestore() // If the package has moved on since, there is nothing to finish.
				result = &Applied{Report: newReport(pkg, &prover.Proof{}, true)}
				return nil
			}
			var err error
			if result, err = g.write(pkg, store); err != nil || !lift {
				return err
			}
			return store.Lift()
		})
		if !errors.Is(err, backup.ErrChanged) {
			break
		}
	}
	return result, err
}

func (g *Guard) write(pkg locate.Package, store *backup.Store) (*Applied, error) {
	proof := g.prover.Prove(pkg.Root)
	result := &Applied{Report: newReport(pkg, proof, false)}
	if !result.NeedsPatch() {
		return result, nil
	}
	receipt, err := store.Apply(proof.Patched, func() error {
		if now, err := (locate.Query{Target: pkg.Path}).Find(); err != nil || now != pkg || !proof.Holds(pkg.Root) {
			return fmt.Errorf("%s %w", pkg.Root, backup.ErrChanged)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the patch was not applied: %w", err)
	}
	g.prover.Written(pkg.Root, proof)
	result.Changed, result.RestartRequired, result.Receipt = true, true, receipt
	return result, nil
}

// Restore undoes an apply and holds the guard off.
func (g *Guard) Restore(request backup.Request) (result *Restored, err error) {
	query := g.Query
	if request.Receipt != "" {
		if request.Receipt, err = filepath.Abs(request.Receipt); err != nil {
			return nil, err
		}
		receipt, err := backup.ReadReceipt(request.Receipt, patch.Files)
		if err != nil {
			return nil, fmt.Errorf("%w; leave out --receipt to restore whatever is in force", err)
		}
		if query == (locate.Query{}) {
			query.Target = receipt.Root
		}
	}
	err = g.locked(query, func(pkg locate.Package, store *backup.Store) error {
		store.Aliases = pkg.Aliases()
		done, err := store.Restore(request)
		if err != nil {
			return fmt.Errorf("nothing was restored: %w", err)
		}
		result = newRestored(pkg, done)
		return nil
	})
	return result, err
}
