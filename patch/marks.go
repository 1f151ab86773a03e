package patch

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
)

// The lines around a block. Every later release must find them in the files that users already have.
// The begin mark is followed by the version of the guard that wrote the block, and by the block's ID.
const (
	beginMark = "// dsh-channel-guard:begin "
	endMark   = "// dsh-channel-guard:end"
)

// A span is where one block stands in a file.
type span struct {
	// start and end take in the marks, and the line break that was put before the block.
	start, end int
	// body is the text between the marks.
	body        []byte
	version, id string
}

// marked returns the text that is appended to a file.
func (b *Block) marked() []byte {
	return fmt.Appendf(nil, "\n%s%s %s\n// To take this block out, type /channel-guard restore in DSH.\n%s\n%s\n",
		beginMark, buildinfo.Version, b.ID, b.statement(), endMark)
}

// findSpans finds whole blocks only: a mark without its partner is someone else's text. A formatter
// may have indented the marks or changed the line endings.
func findSpans(source []byte) (found []span) {
	if !bytes.Contains(source, []byte(beginMark)) {
		return nil
	}
	var open *span
	lineStart, bodyStart, previousEnd := 0, 0, 0
	for line := range lines(source) {
		text, lineEnd := bytes.TrimSpace(line), lineStart+len(line)
		if header, isBegin := bytes.CutPrefix(text, []byte(beginMark)); isBegin {
			version, id, _ := bytes.Cut(header, []byte(" "))
			lineBreak := "\n"
			if bytes.HasSuffix(line, []byte("\r\n")) && bytes.HasSuffix(source[:lineStart], []byte("\r\n")) {
				lineBreak = "\r\n"
			}
			open = &span{start: max(lineStart-len(lineBreak), previousEnd), version: string(version), id: string(id)}
			bodyStart = lineEnd
		} else if open != nil && string(text) == endMark {
			open.end, open.body = lineEnd, source[bodyStart:lineStart]
			found = append(found, *open)
			open, previousEnd = nil, lineEnd
		}
		lineStart = lineEnd
	}
	return found
}

// HasBlock reports whether source has a block of any release of the guard.
func HasBlock(source []byte) bool {
	return len(findSpans(source)) > 0
}

// Cut returns source without the guard's blocks.
func Cut(source []byte) []byte {
	spans := findSpans(source)
	if len(spans) == 0 {
		return source
	}
	var rest []byte
	keep := func(text []byte) {
		// Text that someone added after a block must not join the line before it.
		if len(text) > 0 && len(rest) > 0 && !bytes.ContainsAny(rest[len(rest)-1:], "\r\n") {
			rest = append(rest, '\n')
		}
		rest = append(rest, text...)
	}
	from := 0
	for _, s := range spans {
		keep(source[from:s.start])
		from = s.end
	}
	keep(source[from:])
	return rest
}

// WithBlock returns what a file should be: its content without the guard's blocks, and then block,
// unless that is nil. If source is that already, it is returned as it is.
func WithBlock(source []byte, block *Block) []byte {
	if block == nil {
		return Cut(source)
	}
	if block.isIn(source) {
		return source
	}
	return slices.Concat(Cut(source), block.marked())
}

// isIn reports whether source ends with this block and has no other. Only code is compared, so
// neither line endings nor the version of the guard that wrote it call for a write.
func (b *Block) isIn(source []byte) bool {
	spans := findSpans(source)
	if len(spans) != 1 || spans[0].id != b.ID {
		return false
	}
	found := spans[0]
	if found.isNewer() && b.Code == "" {
		return true
	}
	isLast := len(bytes.TrimSpace(source[found.end:])) == 0
	return isLast && bytes.Equal(codeLines(found.body), codeLines([]byte(b.statement())))
}

// isNewer reports whether a later release of the guard wrote the block.
func (s span) isNewer() bool {
	return semver.Compare("v"+s.version, "v"+buildinfo.Version) > 0
}

// codeLines leaves out of JavaScript its indentation, its blank lines and the lines that are only a comment.
func codeLines(text []byte) []byte {
	var code []byte
	for line := range lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && !bytes.HasPrefix(line, []byte("//")) {
			code = append(append(code, line...), '\n')
		}
	}
	return code
}

// lines yields each line with its line break, which in JavaScript may also be a carriage return alone.
func lines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			for {
				afterReturn := bytes.IndexByte(line, '\r') + 1
				if afterReturn == 0 || afterReturn == len(line) || line[afterReturn] == '\n' {
					break
				}
				if !yield(line[:afterReturn]) {
					return
				}
				line = line[afterReturn:]
			}
			if !yield(line) {
				return
			}
		}
	}
}
