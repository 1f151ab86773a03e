package patch

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// These are the marks that release 0.1.0 writes, which every later release must still find.
const released = "\n// dsh-channel-guard:begin 0.1.0 0123456789ab\n;(() => {})();\n// dsh-channel-guard:end\n"

func TestCut(t *testing.T) {
	crlf := strings.ReplaceAll("a\n"+released, "\n", "\r\n")
	for _, c := range []struct{ name, source, want string }{
		{"one block", "a\n" + released, "a\n"},
		{"no last line break", "a" + released, "a"},
		{"a last carriage return", "a\r" + released, "a\r"},
		{"two blocks", "a\n" + released + released, "a\n"},
		{"converted to CRLF", crlf, "a\r\n"},
		{"converted to CR", strings.ReplaceAll("a\n"+released, "\n", "\r"), "a\r"},
		{"text after the block", "// a" + released + "b()\n", "// a\nb()\n"},
		{"a begin mark alone", "a\n// dsh-channel-guard:begin 1 2\nb\n" + released, "a\n// dsh-channel-guard:begin 1 2\nb\n"},
		{"an end mark alone", "a\n// dsh-channel-guard:end\n", "a\n// dsh-channel-guard:end\n"},
		{"marks inside lines", "f('// dsh-channel-guard:begin 1 2')\nb\ng('// dsh-channel-guard:end')", "f('// dsh-channel-guard:begin 1 2')\nb\ng('// dsh-channel-guard:end')"},
	} {
		if got := string(Cut([]byte(c.source))); got != c.want || HasBlock([]byte(c.source)) != (c.source != c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzMarkers(f *testing.F) {
	for _, seed := range []string{"", "a\r", released, released[1:] + released[1:], beginMark + "\n", "\xff" + endMark} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		if cut := Cut(source); len(cut) > len(source) {
			t.Fatalf("cutting %q gives %q", source, cut)
		}
		marked := slices.Concat(source, (&Block{ID: "1", Code: "f"}).marked())
		if !HasBlock(marked) || (!HasBlock(source) && !bytes.Equal(Cut(marked), source)) {
			t.Fatalf("marking and cutting %q gives %q", source, Cut(marked))
		}
	})
}
