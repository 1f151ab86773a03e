// Package driver holds the JavaScript that loads a function of the package and calls it on the probes. Both engines,
// the sandbox and Node, run these same files.
package driver

import (
	"embed"
	"errors"
	"fmt"
)

// Files has driver.js and what it imports.
//
//go:embed *.js
var Files embed.FS

// A Program is a package, with code added to some of its files, as an engine runs it. It is safe for concurrent use.
type Program interface {
	// Start returns a realm in which a file can be loaded, and none has been yet.
	Start(file string) (Realm, error)
}

// A Realm is one fresh load of a Program.
type Realm interface {
	// Call calls one of the handlers of driver.js, which take and give JSON. After an error it cannot be called again.
	Call(handler, argument string) (string, error)
	Close()
}

// Added maps a file to the code that follows it. driver.js decides when that code runs.
type Added map[string]string

// To returns a file's text with its added code.
func (a Added) To(file string, text []byte) string {
	if a[file] == "" {
		return string(text)
	}
	return fmt.Sprintf("%s\n;globalThis.channelGuardAdded(() => {\n%s\n});\n", text, a[file])
}

var (
	// ErrTimeLimit means that a call was stopped because it ran for too long.
	ErrTimeLimit = errors.New("it ran past the time limit")
	// ErrCannotTell means that the engine could not go on, which says nothing about the package.
	ErrCannotTell = errors.New("it could not be tested")
)
