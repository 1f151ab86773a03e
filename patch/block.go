package patch

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

//go:embed js/calls.js js/channels.js js/events.js js/history.js js/streams.js js/turns.js
//go:embed sandbox
var embedded embed.FS

// Sum identifies the wrappers' source.
var Sum = sync.OnceValue(func() string {
	hash := sha256.New()
	names, _ := fs.Glob(embedded, "js/*") // An embedded directory always reads.
	for _, name := range names {
		source, _ := embedded.ReadFile(name)
		hash.Write(source)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

// A plan holds the wrapper chosen for each fix; a fix that is absent is not wrapped.
type plan map[*fix]string

// assignments returns the statements that wrap one file's functions. A function declaration is a
// mutable, live binding, so importers see the wrapper and no line of the file has to be matched.
func (p plan) assignments(file string) string {
	var code strings.Builder
	for _, f := range fixes {
		if wrapper := p[f]; wrapper != "" && f.file == file {
			fmt.Fprintf(&code, "%s = "+wrapper+"\n", f.export, f.export)
		}
	}
	return code.String()
}

// block returns the self-contained text to append to file, or nothing.
func (p plan) block(file string) ([]byte, error) {
	assignments := p.assignments(file)
	if assignments == "" {
		return nil, nil
	}
	code, err := bundleBlock(`import * as streams from "guard:js/streams.js"
import * as history from "guard:js/history.js"
` + assignments)
	if err != nil {
		return nil, err
	}
	// The semicolon ends a last statement that has none.
	return mark(append([]byte(";"), code...)), nil
}
