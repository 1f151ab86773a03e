// Selfbuild builds the sidecar on a user's machine, where the plugin runs it when no prebuilt binary will do.
// It is a program of its own for two reasons. The system releases its lock if it dies, so profiles that start together
// can safely wait for one build. And it goes on after a short-lived DSH has exited, so the next start finds the binary.
//
// Usage, from the module's root:
//
//	go run ./dev/selfbuild OUTPUT
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/gofrs/flock"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/gobuild"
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

	if isRunnable(out) {
		return nil // Another process built it while this one waited for the lock.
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

func isRunnable(path string) bool {
	if _, err := exec.LookPath(path); err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// syncFile keeps a power cut from leaving an empty file under a name that later boots trust.
func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
