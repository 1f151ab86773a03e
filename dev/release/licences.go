package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/gobuild"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licences joins our licence and those of all the code that is linked in, which require a copy to go with the binary.
func (p *project) licences(env []string) ([]byte, error) {
	// Each line gives a name and a directory: those of a package's module, or of Go itself for the runtime.
	const format = `{{with .Module}}{{if not .Main}}{{.Path}}{{"\t"}}{{.Dir}}{{end}}{{end}}` +
		`{{if eq .ImportPath "runtime"}}{{"Go\t"}}{{.Root}}{{end}}`
	list := gobuild.Command(p.root, env, "list", "-deps", "-f", format, gobuild.Main)
	list.Stderr = os.Stderr
	listed, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	ours, err := os.ReadFile(p.path("LICENSE"))
	if err != nil {
		return nil, err
	}
	all := bytes.NewBuffer(ours)
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.IsDir() || !licenceName.MatchString(file.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, file.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(all, "\n---- %s: %s ----\n\n%s", module, file.Name(), text)
		}
	}
	return all.Bytes(), nil
}
