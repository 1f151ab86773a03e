package patch

import (
	"fmt"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// A Precedent is a verdict that holds for any package in which the probes would run the same code.
//
// The sandbox sees nothing of a package but the excerpt that it is given, and gives the same result on every run. So its
// verdict follows from two things: where the functions are found, and the code that those lead to.
type Precedent struct {
	// Verdict is for a package that has no block yet.
	Verdict Verdict
	// Places says where each row's function was found.
	Places string
	// Excerpt is what the sandbox was given.
	Excerpt *source.Excerpt
	// Outlines spare the search for the functions from parsing the files that an upgrade has left alone.
	Outlines source.Outlines
}

func placesOf(rows []*attempt) (places string) {
	for _, row := range rows {
		places += fmt.Sprintln(row.id, row.function, row.notFound)
	}
	return places
}

// For returns the verdict on a package, which has a Failure unless the precedent holds. It runs none of the package's code.
// The functions are looked for again from the entry, since a change in any file may have given requests another way.
func (p *Precedent) For(read Reader) Verdict {
	disk := &installed{read: read}
	pkg := source.Open(disk.withoutBlocks, p.Outlines)
	if !pkg.Has(p.Excerpt) || placesOf(locate(pkg)) != p.Places || len(disk.newerBlocks()) > 0 {
		return Verdict{Failure: "the precedent does not hold"}
	}
	return p.Verdict.WithBlocksIn(disk.has)
}
