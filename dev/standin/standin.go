// Package standin gives tests the stand-in for Subscriptions that lives in e2e/subscriptions.
package standin

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir is the stand-in's source, which tests must not change.
func Dir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "e2e", "subscriptions")
}

// Install copies the stand-in to dir and returns its real path.
func Install(t testing.TB, dir string) string {
	t.Helper()
	Must(t, os.CopyFS(dir, os.DirFS(Dir())))
	root, err := filepath.EvalSymlinks(dir)
	Must(t, err)
	return root
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Must(t, err)
	return string(data)
}

// Write makes a file and its directory.
func Write(t testing.TB, content string, path ...string) {
	t.Helper()
	file := filepath.Join(path...)
	Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	Must(t, os.WriteFile(file, []byte(content), 0o644))
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
