package backup

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// This file plans the two restores that need backups: of a receipt that the user names, and of
// dsh-kimi-channel-guard's apply, which rewrites a file's own text.

// planNamed takes back one apply. Each of its files must be as the apply left it or as it found it.
func (s *Store) planNamed(path string) (plan, error) {
	receipt, err := ReadReceipt(path)
	if err != nil {
		return plan{}, err
	}
	if receipt.Package != s.Package || !s.isAt(receipt.Root) {
		return plan{}, fmt.Errorf("the receipt is for %s at %s, not for %s", receipt.Package, receipt.Root, s.Root)
	}
	p := plan{current: files{}, wanted: files{}, undone: []*Receipt{receipt}, resume: Request{Receipt: path}}
	for _, e := range receipt.Files {
		file, err := disk.ReadInside(s.Root, e.Relative)
		if err != nil {
			return plan{}, err
		}
		if hash := disk.Hash(file.Data); hash != e.AfterHash && hash != e.BeforeHash {
			return plan{}, noLongerFits(e)
		}
		before, err := s.beforeApply(receipt, e, file.Data)
		if err != nil {
			return plan{}, err
		}
		p.current[e.Relative], p.wanted[e.Relative] = file, withData(file, before)
	}
	return p, nil
}

func noLongerFits(e entry) error {
	return fmt.Errorf("%s was upgraded or edited since it was patched, so its backup no longer fits", e.Relative)
}

// addRivalsApply makes a plan also undo dsh-kimi-channel-guard's latest apply, if the files still have it.
// One that was made before our patch is left for a second restore.
func (s *Store) addRivalsApply(p *plan, receipts []*Receipt, isRemovingOurs bool) {
	isInForce := func(e entry) bool { return s.isAsLeftBy(e, p.current[e.Relative], receipts) }
	at := slices.IndexFunc(receipts, func(r *Receipt) bool { return !r.isOurs() && !r.isUndone() && slices.ContainsFunc(r.Files, isInForce) })
	if at < 0 {
		return
	}
	rivals, before := receipts[at], files{}
	var hadOurBlock bool
	var failure error
	for _, e := range rivals.Files {
		file := p.current[e.Relative]
		if file == nil {
			failure = noLongerFits(e)
			continue
		}
		saved, err := s.beforeApply(rivals, e, file.Data)
		if err != nil {
			failure = err
		} else if isUndoneAlready := bytes.Equal(s.Cut(file.Data), s.Cut(saved)); !isUndoneAlready && !isInForce(e) {
			failure = noLongerFits(e)
		}
		before[e.Relative], hadOurBlock = withData(file, s.Cut(saved)), hadOurBlock || s.HasBlock(saved)
	}

	cameAfterOurs := hadOurBlock || (len(p.undone) > 0 && rivals.CreatedAt.After(p.undone[0].CreatedAt))
	switch {
	case isRemovingOurs && !cameAfterOurs:
	case failure != nil:
		p.skipped = append(p.skipped, fmt.Errorf("dsh-kimi-channel-guard's own changes were left in place: %w", failure))
	default:
		maps.Copy(p.wanted, before)
		p.undone = append(p.undone, rivals)
		if !cameAfterOurs {
			p.resume = Request{Receipt: rivals.file.Path}
		}
	}
}

// isAsLeftBy reports whether a file is, but for our patch blocks, as an apply left it. If the apply left a
// block that we have replaced since, only our backup of that moment can show it.
func (s *Store) isAsLeftBy(left entry, file *disk.File, receipts []*Receipt) bool {
	if file == nil {
		return false
	}
	ownText := s.Cut(file.Data)
	if disk.Hash(file.Data) == left.AfterHash || disk.Hash(ownText) == left.AfterHash {
		return true
	}
	for _, r := range receipts {
		if at := slices.IndexFunc(r.Files, func(e entry) bool { return e.BeforeHash == left.AfterHash }); at >= 0 {
			if saved, err := s.beforeApply(r, r.Files[at], file.Data); err == nil && bytes.Equal(s.Cut(saved), ownText) {
				return true
			}
		}
	}
	return false
}
