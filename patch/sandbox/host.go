package sandbox

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"hash"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/collate"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"
)

// hostFunction returns an export of 'sandbox:host'. node/host.d.ts describes each of them.
func (s *Sandbox) hostFunction(name string) goja.Value {
	if s.host == nil {
		s.host = map[string]any{
			"importDriver": func(loaded, failed goja.Value) { s.importAt(driverEntry, loaded, failed) },
			"importFile":   func(file string, loaded, failed goja.Value) { s.importAt(packageAddress(file), loaded, failed) },
			"requireFrom":  s.require,
			"locate":       s.locate,
			"isLoading":    func() bool { return len(s.loading) > 0 },

			"now":      func() int64 { return s.clock.now },
			"schedule": func(callback goja.Value, delay int64) int { return s.clock.schedule(s.inThisContext(callback), delay) },
			"cancel":   s.clock.cancel,
			"nextTick": func(callback goja.Value) { s.clock.nextTicks = append(s.clock.nextTicks, s.inThisContext(callback)) },

			"currentContext": func() goja.Value { return s.context.current },
			"enterContext":   s.enterContext,

			"readPackageFile": s.readPackageFile,
			"isPackageFolder": s.isPackageFolder,
			"encodeUTF8":      func(text string) goja.ArrayBuffer { return s.vm.NewArrayBuffer([]byte(text)) },
			"decodeUTF8":      decodeUTF8,
			"fillRandom":      func(bytes []byte) { _, _ = s.random.Read(bytes) }, // It cannot fail.
			"digest":          s.digest,
			"parseURL":        parseURL,
			"comparer":        comparer,
		}
	}
	return s.vm.ToValue(s.host[name])
}

// readPackageFile returns the bytes of the file at an absolute path, or null if the package has no such file.
func (s *Sandbox) readPackageFile(absolute string) (any, error) {
	file, inside := insidePackage(absolute)
	if !inside {
		return nil, nil
	}
	data, err := s.program.resolver.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// The copy keeps one sandbox from changing what the Reader gives to others.
	return s.vm.NewArrayBuffer(append([]byte{}, data...)), err
}

// isPackageFolder reports whether a module that has been loaded is somewhere below an absolute path. A Reader cannot
// be asked about folders.
func (s *Sandbox) isPackageFolder(absolute string) bool {
	for at, m := range s.modules {
		if at.origin == inPackage && m.err == nil && strings.HasPrefix(packageRoot+at.file, absolute+"/") {
			return true
		}
	}
	return false
}

// decodeUTF8 returns the text, how many bytes it took, and whether they were valid. Unless atEnd, it leaves a
// character that is cut short.
func decodeUTF8(bytes []byte, atEnd bool) (text string, read int, isValid bool) {
	if utf8.Valid(bytes) {
		return string(bytes), len(bytes), true
	}
	const longestReplacement = 3
	decoded := make([]byte, longestReplacement*len(bytes))
	written, read, _ := unicode.UTF8.NewDecoder().Transform(decoded, bytes, atEnd) // The only error is that character.
	return string(decoded[:written]), read, utf8.Valid(bytes[:read])
}

// digest returns a hash, or an HMAC if key is not nil. It returns null for an algorithm that it does not have.
func (s *Sandbox) digest(algorithm string, data []byte, key *[]byte) any {
	newHash, known := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[algorithm]
	if !known {
		return nil
	}
	sum := newHash()
	if key != nil {
		sum = hmac.New(newHash, *key)
	}
	sum.Write(data)
	return s.vm.NewArrayBuffer(sum.Sum(nil))
}

// parseURL returns the parts of a URL, or null if it is invalid. If part is not "", that part is first set to value.
func parseURL(text string, base *string, part, value string) map[string]any {
	parsed, err := url.Parse(text)
	if base != nil {
		if parsed, err = url.Parse(*base); err == nil {
			parsed, err = parsed.Parse(text)
		}
	}
	if err != nil {
		return nil
	}
	setters := map[string]func(string){
		"protocol": parsed.SetProtocol, "username": parsed.SetUsername, "password": parsed.SetPassword, "host": parsed.SetHost,
		"hostname": parsed.SetHostname, "port": parsed.SetPort, "pathname": parsed.SetPathname, "search": parsed.SetSearch, "hash": parsed.SetHash,
	}
	if set := setters[part]; set != nil {
		set(value)
	}
	return map[string]any{
		"href": parsed.Href(false), "protocol": parsed.Protocol(), "username": parsed.Username(), "password": parsed.Password(), "host": parsed.Host(),
		"hostname": parsed.Hostname(), "port": parsed.Port(), "pathname": parsed.Pathname(), "search": parsed.Search(), "hash": parsed.Hash(),
	}
}

// comparer returns a function that orders strings as English does.
func comparer(numeric, ignoresCase, ignoresAccents bool) func(a, b string) int {
	var options []collate.Option
	if numeric {
		options = append(options, collate.Numeric)
	}
	if ignoresCase {
		options = append(options, collate.IgnoreCase)
	}
	if ignoresAccents {
		options = append(options, collate.IgnoreDiacritics)
	}
	return collate.New(language.English, options...).CompareString
}
