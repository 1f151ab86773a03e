package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// Where the package was when the archives in testdata were made, and its key there.
const (
	storedRoot = "/tmp/fixture/dsh/profiles/web/node_modules/@goodandready/dsh-subscriptions"
	storedKey  = "6048d65ee229773b873b9cf1"
)

// unpack writes one of those archives into a DSH home. Only the package's path, its key and the
// files' owner are changed, to be this test's.
func unpack(name, dshHome, pkg string) error {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		return err
	}
	moved := strings.NewReplacer(
		strconv.Quote(storedRoot), strconv.Quote(pkg), storedKey, disk.Key(pkg),
		`"uid": 0`, fmt.Sprint(`"uid": `, os.Geteuid()), `"gid": 0`, fmt.Sprint(`"gid": `, os.Getegid()),
	)
	for _, file := range archive.Files {
		path := filepath.Join(dshHome, moved.Replace(file.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(moved.Replace(string(file.Data))), 0o644); err != nil {
			return err
		}
	}
	return nil
}
