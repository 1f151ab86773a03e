package patch

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
)

// Every later release must find these in files that users already have.
const (
	beginMark = "// dsh-channel-guard:begin "
	endMark   = "// dsh-channel-guard:end"
)

// A span is one marked block in a file, with the line break that was put before it.
type span struct {
	start, end   int
	version, sum string
}

func mark(code []byte) []byte {
	return fmt.Appendf(nil, "\n%s%s %s\n// To take this block out, run: npx dsh-channel-guard restore\n%s%s\n",
		beginMark, buildinfo.Version, Sum(), code, endMark)
}

// spans finds whole blocks only: a mark without its partner is someone else's text. A formatter
// may have indented the marks or changed the line endings.
func spans(source []byte) (found []span) {
	var open *span
	at := 0
	for line := range bytes.Lines(source) {
		text := bytes.TrimSpace(line)
		if header, ok := bytes.CutPrefix(text, []byte(beginMark)); ok {
			version, sum, _ := bytes.Cut(header, []byte(" "))
			open = &span{start: max(at-1, 0), version: string(version), sum: string(sum)}
			if bytes.HasSuffix(line, []byte("\r\n")) && bytes.HasSuffix(source[:at], []byte("\r\n")) {
				open.start--
			}
			if len(found) > 0 {
				open.start = max(open.start, found[len(found)-1].end)
			}
		}
		at += len(line)
		if open != nil && string(text) == endMark {
			open.end = at
			found, open = append(found, *open), nil
		}
	}
	return found
}

func cutSpans(source []byte, blocks []span) []byte {
	var out []byte
	from := 0
	for _, block := range append(blocks, span{start: len(source), end: len(source)}) {
		kept := source[from:block.start]
		// Text that someone appended after a block must not join the line before it.
		if len(kept) > 0 && len(out) > 0 && !bytes.HasSuffix(out, []byte("\n")) {
			out = append(out, '\n')
		}
		out, from = append(out, kept...), block.end
	}
	return out
}

// HasBlock reports whether source holds a block of any release of the guard.
func HasBlock(source []byte) bool {
	return bytes.Contains(source, []byte(beginMark)) && len(spans(source)) > 0
}

// Cut returns source without the guard's blocks.
func Cut(source []byte) []byte {
	return cutSpans(source, spans(source))
}

// cutOutdated leaves a block with this release's wrappers, so that upgrading the guard does not by
// itself call for a restart, and a newer release's, so that two releases do not undo each other.
func cutOutdated(source []byte) []byte {
	return cutSpans(source, slices.DeleteFunc(spans(source), func(block span) bool {
		return block.sum == Sum() || semver.Compare("v"+block.version, "v"+buildinfo.Version) > 0
	}))
}
