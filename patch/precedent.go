package patch

import (
	"fmt"
	"slices"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// A Precedent is a verdict that holds for any package in which the probes would run the same code.
//
// The sandbox sees nothing of a package but the files that it is given, and gives the same result on every run. So its
// verdict follows from two things: where the functions are found, and the code of the files that those lead to.
type Precedent struct {
	// Verdict is for a package that has no block yet.
	Verdict Verdict
	// Files are those that the sandbox was given.
	Files []string
	Key   string
	// Outlines spare the parsing of the files that an upgrade has left alone.
	Outlines source.Outlines
}

// newPrecedent returns nil if one of the files cannot be read.
func newPrecedent(v Verdict, pkg *source.Package, rows []*attempt, files []string) *Precedent {
	slices.Sort(files)
	key, err := keyOf(pkg, rows, files)
	if err != nil {
		return nil
	}
	return &Precedent{Verdict: v, Files: files, Key: key, Outlines: pkg.Outlines()}
}

func keyOf(pkg *source.Package, rows []*attempt, files []string) (string, error) {
	key, err := pkg.Fingerprint(files)
	for _, row := range rows {
		key += fmt.Sprintln(row.id, row.function, row.notFound)
	}
	return key, err
}

// For returns the verdict on a package, which has a Failure unless the precedent holds. It runs none of the package's code.
// The functions are looked for again from the entry, since a change in any file may have given requests another way.
func (p *Precedent) For(read Reader) Verdict {
	disk := &installed{read: read}
	pkg := source.Open(disk.withoutBlocks, p.Outlines)
	if key, err := keyOf(pkg, locate(pkg), p.Files); err != nil || key != p.Key || len(disk.newerBlocks()) > 0 {
		return Verdict{Failure: "the precedent does not hold"}
	}
	return p.Verdict.WithBlocksIn(disk.has)
}
