// Package guard owns the check, apply and restore flows, which join the proof to the backups, and
// the words in which their results are told.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/backup"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/locate"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/prover"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/text"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// maxAttempts bounds how often an apply starts again because the package changed under it.
const maxAttempts = 3

// A Guard runs the flows on the package that its query finds.
type Guard struct {
	Query locate.Query
	// backupDir is the absolute path that the user gave for backups, or "".
	backupDir string
	prover    prover.Prover
}

// New returns a Guard that keeps backups in backupDir, or in the state directory if that is "".
func New(query locate.Query, backupDir string) (g *Guard, err error) {
	if backupDir != "" {
		backupDir, err = filepath.Abs(backupDir)
	}
	return &Guard{Query: query, backupDir: backupDir, prover: prover.Prover{StateDir: locate.StateDir()}}, err
}

// An installation is the package that a flow works on, with what is stored about it.
type installation struct {
	locate.Package
	store *backup.Store
}

func (g *Guard) find(query locate.Query) (installation, error) {
	pkg, err := query.Find()
	if err != nil {
		return installation{}, err
	}
	store := &backup.Store{
		Package: locate.Name, Root: pkg.Root, Version: pkg.Version, StateDirs: pkg.StateDirs(),
		BackupDirs: []string{cmp.Or(g.backupDir, locate.StateDir())}, HasBlock: patch.HasBlock, Cut: patch.Cut,
	}
	for _, dir := range slices.Concat(store.StateDirs, []string{locate.RivalStateDir()}) {
		store.BackupDirs = disk.AppendDistinct(store.BackupDirs, dir)
	}
	return installation{pkg, store}, nil
}

// withLock finds the package, takes its lock, recovers from any killed run, and calls work.
func (g *Guard) withLock(query locate.Query, work func(installation) error) error {
	found, err := g.find(query)
	if err != nil {
		return err
	}
	unlock, err := found.store.Lock()
	if err != nil {
		return withRemedy(err)
	}
	defer unlock()
	if err := found.store.Recover(); err != nil {
		return withRemedy(fmt.Errorf("recovering from an interrupted run: %w", err))
	}
	return withRemedy(work(found))
}

// Check reports on the package and writes nothing to it.
func (g *Guard) Check() (*Report, error) {
	found, err := g.find(g.Query)
	if err != nil {
		return nil, err
	}
	proof := g.prover.Remembered(found.Root)
	if proof == nil {
		if proof, err = g.prover.Prove(found.Root); err != nil {
			return nil, withRemedy(err)
		}
		g.prover.Remember(found.Root, proof)
	}
	return g.newReport(found, proof, found.store.Held()), nil
}

// Apply is the user's apply, which lifts a hold. An unsupported package is a report, not an error.
func (g *Guard) Apply() (*Applied, error) {
	return g.untilSettled(func(found installation) (*Applied, error) {
		result, err := g.apply(found, false)
		if err != nil {
			return nil, err
		}
		return result, found.store.LiftHold()
	})
}

// Maintain is the watcher's apply. It leaves a held package alone, and reports only that it is held.
// If cautious is set, it also leaves alone a package that may be half installed, and sets Postponed.
func (g *Guard) Maintain(cautious bool) (*Applied, error) {
	return g.untilSettled(func(found installation) (*Applied, error) {
		if !found.store.Held() {
			return g.apply(found, cautious)
		}
		_ = found.store.FinishRestore() // If the package has moved on since, there is nothing to finish.
		return &Applied{Report: g.newReport(found, &prover.Proof{}, true)}, nil
	})
}

// untilSettled runs work under the lock, and again if the package changed meanwhile.
func (g *Guard) untilSettled(work func(installation) (*Applied, error)) (result *Applied, err error) {
	for range maxAttempts {
		err = g.withLock(g.Query, func(found installation) (err error) {
			result, err = work(found)
			return err
		})
		if !errors.Is(err, backup.ErrChanged) {
			break
		}
	}
	return result, err
}

// apply makes each file its content without our patch blocks, plus the proven one or none.
func (g *Guard) apply(found installation, cautious bool) (result *Applied, err error) {
	wouldWrite := func(proof *prover.Proof) bool {
		mayBeHalfInstalled := proof.Incomplete || proof.Problem != ""
		return len(proof.Edits) > 0 && (!cautious || !mayBeHalfInstalled)
	}
	proof := g.prover.Remembered(found.Root)
	// Nothing is written on the word of a remembered proof, which trusts the files' stamps.
	if proof == nil || wouldWrite(proof) {
		if proof, err = g.prover.Prove(found.Root); err != nil {
			return nil, err
		}
		if !wouldWrite(proof) {
			g.prover.Remember(found.Root, proof)
		}
	}
	result = &Applied{Report: g.newReport(found, proof, false)}
	if !wouldWrite(proof) {
		result.Postponed = len(proof.Edits) > 0
		return result, nil
	}
	if result.Receipt, err = write(found, proof); err != nil {
		return nil, fmt.Errorf("the patch was not applied: %w", err)
	}
	result.Changed, result.RestartRequired = true, true
	g.prover.Remember(found.Root, proof.AfterEdits())
	return result, nil
}

// write makes a proof's edits, provided that the package is still the one that was proven.
func write(found installation, proof *prover.Proof) (receipt string, err error) {
	edits, err := proof.ReadEdits(found.Root)
	if err != nil {
		return "", err
	}
	return found.store.Apply(edits, proof.KimiProblem() == "", func() error {
		now, err := locate.Query{Target: found.Path}.Find()
		if samePackage := err == nil && now == found.Package; !samePackage || !proof.Describes(found.Root) {
			return fmt.Errorf("%s %w", found.Root, backup.ErrChanged)
		}
		return nil
	})
}

// Restore takes the patch out, and keeps the guard off until the next Apply.
func (g *Guard) Restore(request backup.Request) (result *Restored, err error) {
	query := g.Query
	if request.Receipt != "" {
		if request.Receipt, err = filepath.Abs(request.Receipt); err != nil {
			return nil, err
		}
		receipt, err := backup.ReadReceipt(request.Receipt)
		if err != nil {
			return nil, fmt.Errorf("nothing was restored: %w; %s", err, g.adviseRestoreWithoutReceipt(query))
		}
		if query == (locate.Query{}) {
			query.Target = receipt.Root
		}
	}
	err = g.withLock(query, func(found installation) error {
		found.store.Aliases = found.Aliases()
		done, err := found.store.Restore(request)
		if isReceiptAtFault := err != nil && request.Receipt != "" && CauseOf(err) == CauseOther; isReceiptAtFault {
			err = fmt.Errorf("%w; %s", err, g.adviseRestoreWithoutReceipt(query))
		}
		if err != nil {
			return fmt.Errorf("nothing was restored: %w", err)
		}
		result = newRestored(found.Package, done, g.command("apply", query))
		return nil
	})
	return result, err
}

func (g *Guard) adviseRestoreWithoutReceipt(query locate.Query) string {
	return "to take the patch out and keep every other edit, run `" + g.command("restore", query) + "`"
}

// command returns a command line that runs one of our commands on the same package, with the same backups.
func (g *Guard) command(name string, query locate.Query) string {
	args := append([]string{name}, query.Flags()...)
	if g.backupDir != "" {
		args = append(args, "--backup-dir", g.backupDir)
	}
	return text.OwnCommand(args...)
}
