// Package drivertest lets the tests of both engines run a module through the driver.
package drivertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

// Package writes files to a new folder.
func Package(t *testing.T, files map[string]string) (root string, pkg *source.Package) {
	t.Helper()
	root = t.TempDir()
	standin.Write(t, `{"type": "module"}`, root, "package.json")
	for file, text := range files {
		standin.Write(t, text, root, file)
	}
	return root, source.Open(func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(root, file)) }, nil)
}

// Module is the text of a module whose export `run` yields the value of an expression.
func Module(before, expression string) string {
	return fmt.Sprintf("%s\nexport async function* run() { yield await (%s) }", before, expression)
}

// Run loads a file in a new realm, and returns as JSON what its export `run` yields.
func Run(program driver.Program, file string) (string, error) {
	realm, err := program.Start(file)
	if err != nil {
		return "", err
	}
	defer realm.Close()
	var got struct {
		Chunks  []json.RawMessage
		Error   string
		Settled bool
	}
	for _, call := range [][2]string{{"start", fmt.Sprintf(`{"file": %q, "exportName": "run"}`, file)}, {"probe", `{"call": "filter", "scripts": [[]]}`}} {
		answer, err := realm.Call(call[0], call[1])
		if err == nil {
			err = json.Unmarshal([]byte(answer), &got)
		}
		if err == nil && got.Error != "" {
			err = errors.New(got.Error)
		}
		if err != nil {
			return "", err
		}
	}
	if !got.Settled {
		return "", errors.New("it never settles")
	}
	return string(got.Chunks[0]), nil
}
