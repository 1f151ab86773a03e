package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
)

var ownerArgument = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*(/\w([\w.-]*\w)?)?$`)

// setOwner moves the project to another repository on GitHub, in every file that Git tracks:
// the Go module and its imports, package.json and the docs. The names of the npm packages stay.
func setOwner(args []string) error {
	if len(args) != 1 || !ownerArgument.MatchString(args[0]) {
		return errors.New("give a GitHub OWNER or OWNER/REPOSITORY, as in: npm run set-owner -- octocat")
	}
	goMod, err := os.ReadFile("go.mod")
	if err != nil {
		return err
	}
	current, wanted := strings.TrimPrefix(modfile.ModulePath(goMod), "github.com/"), args[0]
	if !strings.Contains(wanted, "/") {
		wanted += "/" + path.Base(current)
	}
	tracked, err := exec.Command("git", "ls-files", "-z").Output()
	if err != nil {
		return fmt.Errorf("git ls-files: %w", err)
	}

	// The same words also occur in paths, so only those that follow GitHub's name are changed.
	mention := regexp.MustCompile(`(github\.com[/:]|github:)` + regexp.QuoteMeta(current) + `([^\w-]|$)`)
	changed := 0
	for file := range strings.SplitSeq(strings.TrimSuffix(string(tracked), "\x00"), "\x00") {
		before, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // It is deleted, and that is not committed yet.
		} else if err != nil {
			return err
		}
		after := mention.ReplaceAll(before, []byte("${1}"+wanted+"${2}"))
		if bytes.Equal(before, after) {
			continue
		}
		if err := os.WriteFile(file, after, 0o644); err != nil {
			return err
		}
		changed++
	}
	log.Printf("Changed %s to %s in %d files.", current, wanted, changed)
	return nil
}
