package backup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

const cutAdvice = "to take out only the guard's blocks and keep the rest, run `dsh-channel-guard restore --cut`"

// A Request says what to restore. The zero value means whatever is in force.
type Request struct {
	// Receipt is the absolute path of the one apply to undo.
	Receipt string `json:"receipt,omitempty"`
	// Cut takes out the guard's blocks whatever the receipts say.
	Cut bool `json:"cut,omitempty"`
	// OursOnly stops short of another tool's apply, once our blocks are out.
	OursOnly bool `json:"oursOnly,omitempty"`
}

// Restored says what a restore did.
type Restored struct {
	Files    []string
	Receipts []string
	// Cut is set if blocks were cut off without a backup to check the result against.
	Cut bool
}

// A restoration is the plan of one restore. Making it reads and checks, and writes nothing.
type restoration struct {
	*Store
	current, wanted map[string]*disk.File
	// known is the package's receipts, newest first, and damaged why one more could not be read.
	known   []*Receipt
	damaged error
	undone  []*Receipt
	cut     []string
}

// Restore gives files back as they were, and holds the guard off.
func (s *Store) Restore(request Request) (Restored, error) {
	r := &restoration{Store: s, current: map[string]*disk.File{}, wanted: map[string]*disk.File{}}
	r.known, r.damaged = s.receipts()
	if unfinished := s.unfinishedRestore(); unfinished != nil && request == (Request{}) {
		request = *unfinished
	}
	if err := r.plan(&request); err != nil {
		return Restored{}, err
	}
	done := Restored{Files: s.rolledBack, Cut: len(r.cut) > 0}
	begin, end := s.holdChanges(request)
	changes := []*change{begin}
	for _, relative := range r.cut {
		// Someone may have edited inside a block.
		old, _ := disk.Read(s.cutPath(relative))
		changes = append(changes, &change{old: old, new: private(s.cutPath(relative), r.current[relative].Data)})
	}
	for _, relative := range slices.Backward(s.Files) {
		if wanted := r.wanted[relative]; wanted != nil && !bytes.Equal(wanted.Data, r.current[relative].Data) {
			changes = append(changes, &change{old: r.current[relative], new: wanted})
			done.Files = append(done.Files, relative)
		}
	}
	for _, receipt := range r.undone {
		changes = append(changes, receipt.become(restored))
		done.Receipts = append(done.Receipts, receipt.file.Path)
	}
	done.Files = slices.Compact(slices.Sorted(slices.Values(done.Files)))
	return done, replace(append(changes, end), nil)
}

// cutPath is where the last copy of a file is kept before blocks are cut from it.
func (s *Store) cutPath(relative string) string {
	return filepath.Join(s.StateDir, "cut", disk.Key(s.Root), filepath.Base(relative)+".patched")
}

// plan narrows request to what it chose, so that finishing it after a crash undoes no more than that.
func (r *restoration) plan(request *Request) error {
	for _, relative := range r.Files {
		if file, err := disk.ReadInside(r.Root, relative); err == nil {
			r.current[relative] = file
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; reinstall Subscriptions", err)
		}
	}
	if request.Receipt != "" {
		receipt, err := ReadReceipt(request.Receipt, r.Files)
		if err != nil {
			return err
		}
		if receipt.Package != r.Package || !r.isAt(receipt.Root) {
			return fmt.Errorf("the receipt is for %s at %s, not for %s; name the receipt of this package, or none", receipt.Package, receipt.Root, r.Root)
		}
		return r.undo(receipt)
	}
	marked := slices.DeleteFunc(slices.Clone(r.Files), func(relative string) bool {
		return r.current[relative] == nil || !r.HasBlock(r.current[relative].Data)
	})
	if request.Cut {
		for _, relative := range marked {
			r.cutOff(relative, r.current[relative])
		}
		r.undone = slices.DeleteFunc(slices.Clone(r.known), func(c *Receipt) bool { return !c.live() || c.Guard == "" })
		return nil
	}
	return r.undoInForce(marked, request)
}

// undo gives back the files of one apply.
func (r *restoration) undo(receipt *Receipt) error {
	if err := r.verify(receipt, nil); err != nil {
		return err
	}
	for _, e := range receipt.Files {
		original, err := r.before(receipt, e.Relative, r.current[e.Relative])
		if err != nil {
			return err
		}
		r.wanted[e.Relative] = original
	}
	r.undone = []*Receipt{receipt}
	return nil
}

// undoInForce takes the marked files back to before the guard's first block. With none marked, it
// undoes another tool's apply, or confirms that ours is already undone.
func (r *restoration) undoInForce(marked []string, request *Request) error {
	receipts := r.known
	if r.damaged != nil {
		return fmt.Errorf("%w; name a receipt with --receipt, or, %s", r.damaged, cutAdvice)
	}
	if len(marked) == 0 && !request.OursOnly {
		if i := slices.IndexFunc(receipts, func(c *Receipt) bool { return c.live() && c.inForce(r.current) }); i >= 0 {
			request.Receipt = receipts[i].file.Path
			return r.undo(receipts[i])
		}
	}
	request.OursOnly = true
	var traced []string
	for _, relative := range marked {
		file := r.current[relative]
		for _, receipt := range lineage(receipts, relative, disk.Hash(file.Data)) {
			earlier, err := r.before(receipt, relative, file)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			traced = append(traced, relative)
			r.addUndone(receipt)
			if file = cmp.Or(earlier, file); earlier == nil || !r.HasBlock(file.Data) {
				break
			}
		}
		if r.wanted[relative] = file; r.HasBlock(file.Data) {
			r.cutOff(relative, file)
		}
	}
	// The last apply says what the other files should be, unless it predates the blocks that are there.
	i := slices.IndexFunc(receipts, func(c *Receipt) bool { return c.State != rolledBack })
	if i < 0 || !receipts[i].live() || (len(marked) > 0 && receipts[i].Version != r.Version && !receipts[i].inForce(r.current)) {
		return nil
	}
	r.addUndone(receipts[i])
	return r.verify(receipts[i], traced)
}

func (r *restoration) addUndone(receipt *Receipt) {
	if !slices.Contains(r.undone, receipt) {
		r.undone = append(r.undone, receipt)
	}
}

// verify checks that each file of a receipt, but those in skip, is as its apply found it or left it.
func (r *restoration) verify(receipt *Receipt, skip []string) error {
	for _, e := range receipt.Files {
		file := r.current[e.Relative]
		if file == nil {
			return fmt.Errorf("%s is gone; reinstall Subscriptions", e.Relative)
		}
		hash := disk.Hash(file.Data)
		if hash != e.AfterHash && hash != e.BeforeHash && !slices.Contains(skip, e.Relative) && !r.alreadyUndone(receipt, e.Relative, hash) {
			return fmt.Errorf("%s was upgraded or edited since it was patched, so its backup no longer fits; %s", e.Relative, cutAdvice)
		}
	}
	return nil
}

// alreadyUndone recognises a file that a killed restore had taken back through several applies.
func (r *restoration) alreadyUndone(receipt *Receipt, relative, hash string) bool {
	return slices.ContainsFunc(lineage(r.known, relative, receipt.entry(relative).AfterHash), func(c *Receipt) bool {
		return c.entry(relative).BeforeHash == hash
	})
}

// before returns what a file was before a receipt's apply. Cutting stands in for a backup that is
// gone, if it gives the same bytes.
func (r *restoration) before(receipt *Receipt, relative string, file *disk.File) (*disk.File, error) {
	e := receipt.entry(relative)
	original, err := receipt.original(e, file)
	if !errors.Is(err, fs.ErrNotExist) {
		return original, err
	}
	if cut := r.Cut(file.Data); disk.Hash(cut) == e.BeforeHash {
		return withData(file, cut), nil
	}
	return nil, fmt.Errorf("the backup of %s is gone (%w); %s", relative, err, cutAdvice)
}

func (r *restoration) cutOff(relative string, file *disk.File) {
	r.wanted[relative] = withData(file, r.Cut(file.Data))
	r.cut = append(r.cut, relative)
}
