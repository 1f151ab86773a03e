package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"
)

// newHost returns the Go functions on which js/ is built. js/host.d.ts describes them.
func (r *realm) newHost() *goja.Object {
	platform, arch := strings.Replace(runtime.GOOS, "windows", "win32", 1), strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	host := r.vm.NewObject()
	for name, value := range map[string]any{
		"platform": platform, "arch": arch,
		"refuse":  r.refuse,
		"lacking": func(owner, names string) *goja.Object { return r.vm.NewDynamicObject(lacking{r, owner, names}) },
		"encode":  func(text string) goja.ArrayBuffer { return r.vm.NewArrayBuffer([]byte(text)) },
		"decode":  r.decode,
		"sha256":  func(text string) string { sum := sha256.Sum256([]byte(text)); return hex.EncodeToString(sum[:]) },

		"misreadsPattern": misreadsPattern,
		"misreadsJSON":    func(text string) bool { return strings.ContainsRune(text, utf8.RuneError) || hasEscapedSurrogate(text) },
	} {
		_ = host.Set(name, value) // A new object takes any property.
	}
	return host
}

// decode returns the text, and how many bytes it took: all but those of a character that is cut short.
func (r *realm) decode(bytes []byte) (text string, read int) {
	read = len(bytes)
	for start := read - 1; start >= max(0, len(bytes)-utf8.UTFMax+1); start-- {
		if !utf8.FullRune(bytes[start:]) {
			read = start
		}
	}
	if !utf8.Valid(bytes[:read]) {
		r.refuse("the decoding of invalid UTF-8")
	}
	return string(bytes[:read]), read
}

// lacking is the prototype of an object that has more members in Node. If those were merely undefined, code that
// tests for them would take a way that it never takes in Node.
type lacking struct {
	realm *realm
	owner string
	// names are parted by white space.
	names string
}

func (l lacking) Has(name string) bool {
	if strings.Contains(l.names, name) && slices.Contains(strings.Fields(l.names), name) {
		l.realm.refuse(l.owner + "." + name)
	}
	return false
}

func (l lacking) Get(name string) goja.Value {
	l.Has(name)
	return nil
}

func (lacking) Set(string, goja.Value) bool { return false }
func (lacking) Delete(string) bool          { return false }
func (lacking) Keys() []string              { return nil }

// misreadsPattern reports whether a regular expression deals in halves of surrogate pairs. goja matches those wrongly.
func misreadsPattern(pattern string) bool {
	return hasEscapedSurrogate(pattern) || strings.ContainsFunc(pattern, func(r rune) bool { return r > 0xFFFF || r == utf8.RuneError })
}

func hasEscapedSurrogate(text string) bool {
	return strings.Contains(text, `\u`) && escapedSurrogate().MatchString(text)
}

var escapedSurrogate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\\u\{?0*d[89a-f][0-9a-f]{2}`) })
