package patch

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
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

func TestABlockThatLostAMarkIsStillCut(t *testing.T) {
	fixture := strings.NewReplacer("\n\t\t", "\n").Replace
	for release, block := range map[string]string{
		"0.1.0": fixture(`
		// dsh-channel-guard:begin 0.1.0 d24745a023e6
		// To take this block out, run: npx dsh-channel-guard restore
		;(() => {
		  (() => {
		  })();
		})();
		// dsh-channel-guard:end
		`),
		"this one": string(sampleBlock(t).marked()),
	} {
		without := func(marks ...string) (rest string) {
			for line := range strings.Lines(block) {
				if !slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) }) {
					rest += line
				}
			}
			return rest
		}
		damaged := map[string]string{"no end mark": without(endMark), "no begin mark": without(beginMark), "no end mark, then a whole block": without(endMark) + block}
		if release != "0.1.0" {
			damaged["no comments"] = without("//")
		}
		for name, text := range damaged {
			for _, lineBreak := range []string{"\n", "\r\n"} {
				saved := strings.NewReplacer("\n", lineBreak).Replace
				if got := string(Cut([]byte(saved("a\n" + text + "// mine\nb()\n")))); got != saved("a\n// mine\nb()\n") {
					t.Errorf("%s, %s, %q: got %.80q", release, name, lineBreak, got)
				}
			}
		}
		for length := len("\n" + beginMark + "0"); length < len(block); length++ {
			if isNearAnEnd := length < 300 || length > len(block)-300; !isNearAnEnd && length%101 != 0 {
				continue
			}
			if got := string(Cut([]byte("a\n" + block[:length]))); got != "a\n" {
				t.Fatalf("%s, truncated to %d bytes: got %.80q", release, length, got)
			}
		}
	}
}

func TestABlockThatLostAMarkIsWrittenAgain(t *testing.T) {
	block := sampleBlock(t)
	whole := WithBlock([]byte("a\n"), block)
	if got := WithBlock(bytes.TrimSuffix(whole, []byte(endMark+"\n")), block); !bytes.Equal(got, whole) {
		t.Errorf("got %.80q", got)
	}
}

func sampleBlock(t *testing.T) *Block {
	blocks, err := newBlocks([][]wrapping{{{fix: &fix{}, function: source.Declaration{Local: "f"}, wrapper: "original"}}})
	if err != nil {
		t.Fatal(err)
	}
	return &blocks[0]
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
