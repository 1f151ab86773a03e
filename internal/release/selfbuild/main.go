// Selfbuild builds the sidecar on a user's machine, where the plugin runs it when no prebuilt binary will do.
// It is in Go for two things that Node lacks: a lock that dies with its holder, so that profiles starting together
// build once, and a life of its own, so that the build completes even if a short-lived DSH exits first.
//
// Usage, from the module's root:
//
//	go run ./internal/release/selfbuild OUTPUT
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/gofrs/flock"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/release/gobuild"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: selfbuild OUTPUT")
	}
	if err := buildOnce(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func buildOnce(out string) (err error) {
	lock := flock.New(out + ".lock")
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	if _, err := exec.LookPath(out); err == nil {
		return nil
	}
	// Go refuses to overwrite the partial file that a killed build may have left.
	temp := out + ".tmp"
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	if err := gobuild.Build(".", temp); err != nil {
		return err
	}
	if err := syncFile(temp); err != nil {
		return err
	}
	return os.Rename(temp, out)
}

// syncFile keeps a power cut from leaving an empty file under a name that later boots trust.
func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
