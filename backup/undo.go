package backup

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// This file works out, from receipts, what files were before an apply. It writes nothing.

// undoNamed returns the files of one apply as they are, and as they were before it.
func (s *Store) undoNamed(receipt *Receipt) (current, before files, err error) {
	if receipt.Package != s.Package || !s.isAt(receipt.Root) {
		return nil, nil, fmt.Errorf("the receipt is for %s at %s, not for %s", receipt.Package, receipt.Root, s.Root)
	}
	current = files{}
	for _, e := range receipt.Files {
		if current[e.Relative], err = disk.ReadInside(s.Root, e.Relative); err != nil {
			return nil, nil, err
		}
	}
	before = maps.Clone(current)
	return current, before, s.undo(receipt, before)
}

// undoByReceipts takes scripts back through the applies that a request covers, and returns their
// receipts. It narrows the request to what it chose, so that finishing it after a crash undoes no more.
// The error is only a remark: the restore goes on, and cuts the patch blocks that are left.
func (s *Store) undoByReceipts(scripts files, request *Request) (undone []*Receipt, skipped error) {
	receipts := s.receipts()
	isPatched := s.anyHasBlock(scripts)
	unfinished := s.unfinishedRestore()
	oursWasBeingRemoved := len(s.recovered) > 0 || (unfinished != nil && unfinished.Receipt == "")
	if *request == (Request{}) && !isPatched && !oursWasBeingRemoved {
		i := slices.IndexFunc(receipts, func(r *Receipt) bool { return !r.isOurs() && !r.isUndone() && len(r.filesInForce(scripts)) > 0 })
		if i >= 0 {
			if skipped = s.undo(receipts[i], scripts); skipped == nil {
				*request = Request{Receipt: receipts[i].file.Path}
				return receipts[i : i+1], nil
			}
			skipped = fmt.Errorf("dsh-kimi-channel-guard's own changes were left in place: %w", skipped)
		}
	}

	var latest *Receipt
	if i := slices.IndexFunc(receipts, func(r *Receipt) bool { return r.isOurs() && r.State != rolledBack }); i >= 0 {
		latest = receipts[i]
	}
	if !request.Cut {
		request.OursOnly = true
		undone = s.rewind(scripts, receipts, latest)
	}
	if latest != nil && !latest.isUndone() && !slices.Contains(undone, latest) {
		undone = append(undone, latest)
	}
	return undone, skipped
}

// rewind undoes applies, the newest first, while scripts have a patch block and a receipt fits them.
// Over our own applies this gives the same bytes as cutting. It is done because it also undoes what
// dsh-kimi-channel-guard wrote on top of them, and gives back each file's mode and owner.
func (s *Store) rewind(scripts files, receipts []*Receipt, ourLatest *Receipt) (undone []*Receipt) {
	tryUndo := func(r *Receipt) bool {
		if r.isUndone() || slices.Contains(undone, r) {
			return false
		}
		inForce := r.filesInForce(scripts)
		cameAfterOurs := len(inForce) > 0 && ourLatest != nil && r.CreatedAt.After(ourLatest.CreatedAt)
		return (s.anyHasBlock(inForce) || cameAfterOurs) && s.undo(r, scripts) == nil
	}
	for s.anyHasBlock(scripts) {
		i := slices.IndexFunc(receipts, tryUndo)
		if i < 0 {
			break
		}
		undone = append(undone, receipts[i])
	}
	return undone
}

// undo takes scripts back to before one apply. Each of the receipt's files must be as the apply
// left it or as it found it. If one is not, scripts stay as they are.
func (s *Store) undo(receipt *Receipt, scripts files) error {
	before := files{}
	for _, e := range receipt.Files {
		file := scripts[e.Relative]
		if file == nil {
			return fmt.Errorf("%s is gone", e.Relative)
		}
		original, err := s.beforeApply(receipt, e, file)
		if hash := disk.Hash(file.Data); hash != e.AfterHash && hash != e.BeforeHash {
			// A killed restore may have taken this file back further already.
			if isFullyRestored := err == nil && bytes.Equal(file.Data, s.Cut(original.Data)); isFullyRestored {
				continue
			}
			return fmt.Errorf("%s was upgraded or edited since it was patched, so its backup no longer fits", e.Relative)
		}
		if err != nil {
			return err
		}
		before[e.Relative] = original
	}
	maps.Copy(scripts, before)
	return nil
}

// filesInForce returns those of scripts that are exactly as the receipt's apply left them.
func (r *Receipt) filesInForce(scripts files) files {
	inForce := files{}
	for _, e := range r.Files {
		if file := scripts[e.Relative]; file != nil && e.AfterHash != e.BeforeHash && disk.Hash(file.Data) == e.AfterHash {
			inForce[e.Relative] = file
		}
	}
	return inForce
}

func (s *Store) anyHasBlock(scripts files) bool {
	for _, file := range scripts {
		if s.HasBlock(file.Data) {
			return true
		}
	}
	return false
}
