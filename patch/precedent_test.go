package patch

import (
	"reflect"
	"testing"
)

func TestAPrecedentGivesTheVerdictOfAFreshProofOrNone(t *testing.T) {
	p := faulty(t)
	first := p.prove()
	if first.Precedent == nil {
		t.Fatalf("there is no precedent: failure %q%s", first.Failure, whyLeftOut(first))
	}
	for name, next := range map[string]pkg{
		"a new version and other files": p.replace("package.json", "1.0.0", "2.0.0").append("index.js", "import './lib/new.js'").set("lib/new.js", "export {}"),
		"comments and line ends":        p.prepend(messagesFile, "// TODO reasoning_content").replace(sseFile, "\n", "\r\n"),
		"a function that nothing names": p.append(sseFile, "export function unused() { return 1 }"),
		"our blocks":                    p.with(first),
		"some of our blocks":            p.set(wireFile, p.with(first)[wireFile]),
	} {
		got := first.Precedent.For(next.read)
		fresh := next.prove()
		if fresh.Precedent = nil; !reflect.DeepEqual(got, fresh) {
			t.Errorf("%s: failure %q, findings %+v", name, got.Failure, got.Findings)
		}
	}

	block := findSpans([]byte(p.with(first)[wireFile]))[0]
	for name, next := range map[string]pkg{
		"code of a probed function":      p.atStartOf(wireFile, parser, "void 0"),
		"code that it imports":           p.append(sseFile, "void 0"),
		"a name that hides a global":     p.append(wireFile, "export function Symbol() {}"),
		"a file that it imports is gone": p.remove(sseFile),
		"the entry takes another Kimi":   p.set("lib/vendors/kimi2.js", p[kimiFile]).replace("index.js", "/kimi.js", "/kimi2.js"),
		"the entry has its own parser":   p.append("index.js", "async function* openaiChatStream() {}"),
		"main is a bundle":               withCopyAsMain(p),
		"imports resolve otherwise":      p.replace("package.json", `"main"`, `"imports": {"#a": "./a.js"}, "main"`),
		"a newer guard's block":          p.with(first).replace(wireFile, beginMark+block.version, beginMark+"99.0.0"),
	} {
		if first.Precedent.For(next.read).Failure == "" {
			t.Errorf("it holds after a change of %s", name)
		}
	}
}
