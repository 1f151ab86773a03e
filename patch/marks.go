package patch

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
)

// The lines around a block. Every later release must find them in the files that users already have.
// The begin mark is followed by the version of the guard that wrote the block, and by the block's ID.
const (
	beginMark = "// dsh-channel-guard:begin "
	endMark   = "// dsh-channel-guard:end"
)

// hint begins the comment that follows the begin mark.
const hint = "// To take this block out"

// A shape is how a block's code begins, and how its last line does. It tells where a block lies that has lost a mark.
type shape struct{ opening, closing string }

var (
	currentShape = shape{";(function ($moduleUrl, $blockId) {", "})(import.meta.url, "}
	firstShape   = shape{";(() => {", "})();"} // Release 0.1.0 wrote this one.
)

// A span is where one block stands in a file.
type span struct {
	// start and end take in the marks, and the line break that was put before the block.
	start, end int
	// body is the text between the marks. A block that has lost a mark has no body, version or id.
	body        []byte
	version, id string
}

// marked returns the text that is appended to a file.
func (b *Block) marked() []byte {
	return fmt.Appendf(nil, "\n%s%s %s\n%s, type /channel-guard restore in DSH.\n%s\n%s\n",
		beginMark, buildinfo.Version, b.ID, hint, b.statement(), endMark)
}

// findSpans finds whole blocks and damaged ones. A formatter may have indented the marks or changed the line endings.
func findSpans(source []byte) (found []span) {
	if !bytes.Contains(source, []byte("dsh-channel-guard")) {
		return nil
	}
	lineStart, previousEnd := 0, 0
	for line := range lines(source) {
		mayBeginBlock := startsWith(line, beginMark) || startsWith(line, hint) || startsWith(line, currentShape.opening)
		if mayBeginBlock && lineStart >= previousEnd {
			if s := leadingSpan(source[lineStart:]); s.end > 0 {
				lineBreak := "\n"
				if bytes.HasSuffix(line, []byte("\r\n")) && bytes.HasSuffix(source[:lineStart], []byte("\r\n")) {
					lineBreak = "\r\n"
				}
				s.start, s.end = max(lineStart-len(lineBreak), previousEnd), lineStart+s.end
				found, previousEnd = append(found, s), s.end
			}
		}
		lineStart += len(line)
	}
	return found
}

// leadingSpan returns the block with which text begins, or an empty span if that is someone else's text.
func leadingSpan(text []byte) span {
	var firstLine []byte
	length, hasEndMark := 0, false
	for line := range lines(text) {
		if firstLine == nil {
			firstLine = line
		} else if hasEndMark || startsWith(line, beginMark) {
			break
		}
		if hasEndMark = string(bytes.TrimSpace(line)) == endMark; hasEndMark && startsWith(firstLine, beginMark) {
			version, id, _ := bytes.Cut(bytes.TrimSpace(firstLine)[len(beginMark):], []byte(" "))
			return span{end: length + len(line), body: text[len(firstLine):length], version: string(version), id: string(id)}
		}
		length += len(line)
	}
	return span{end: damagedLength(text[:length], hasEndMark)}
}

// damagedLength says how much of text is a block that has lost a mark. text runs up to an end mark, the next block
// or the end of the file. A block that was truncated takes all of it.
func damagedLength(text []byte, hasEndMark bool) int {
	code := string(bytes.Trim(codeLines(text), "/\n"))
	for _, shape := range []shape{currentShape, firstShape} {
		if isOurs := strings.HasPrefix(code, shape.opening) || strings.HasPrefix(shape.opening, code); !isOurs {
			continue
		}
		length := 0
		for line := range lines(text) {
			length += len(line)
			// What follows the last line of code is the user's, unless it is what is left of the end mark.
			isLastLine := bytes.HasPrefix(line, []byte(shape.closing))
			if isLastLine && !hasEndMark && !strings.HasPrefix(endMark, string(bytes.TrimSpace(text[length:]))) {
				break
			}
		}
		return length
	}
	return 0
}

func startsWith(line []byte, prefix string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(line), []byte(prefix))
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
