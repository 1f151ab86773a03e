package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/release/gobuild"
)

const maxPacked = 8 << 20

// Go and Node name most systems and processors alike.
var (
	nodeNames = map[string]string{"windows": "win32", "amd64": "x64"}
	goNames   = map[string]string{"win32": "windows", "x64": "amd64"}
)

func hostPlatform() string {
	return cmp.Or(nodeNames[runtime.GOOS], runtime.GOOS) + "-" + cmp.Or(nodeNames[runtime.GOARCH], runtime.GOARCH)
}

// packPlatform builds one platform's sidecar, and returns its package and the binary's SHA-256.
func (p *project) packPlatform(name, toolchain string) (tarball []byte, sum string, err error) {
	system, cpu, _ := strings.Cut(name, "-")
	env := []string{"GOOS=" + cmp.Or(goNames[system], system), "GOARCH=" + cmp.Or(goNames[cpu], cpu), "GOTOOLCHAIN=" + toolchain}
	binary, err := p.compile(env)
	if err != nil {
		return nil, "", err
	}
	licences, err := p.licences(env)
	if err != nil {
		return nil, "", err
	}
	file := p.pkg.Name
	if system == "win32" {
		file += ".exe"
	}
	description := fmt.Sprintf("The %s sidecar of %s, which installs it as an optional dependency.", name, p.pkg.Name)

	tarball, err = pack([]entry{
		{name: "package.json", data: encode(map[string]any{
			"name":        p.manifest.Platforms[name].Package,
			"version":     p.manifest.Version,
			"description": description,
			"license":     p.pkg.License,
			"repository":  p.pkg.Repository,
			"os":          []string{system},
			"cpu":         []string{cpu},
		})},
		{name: "README.md", data: []byte(description + "\n")},
		{name: "LICENSE", data: licences},
		{name: file, data: binary, executable: true},
	})
	if len(tarball) > maxPacked {
		return nil, "", fmt.Errorf("the package is %d bytes, over the limit of %d; find the dependency that grew", len(tarball), maxPacked)
	}
	return tarball, disk.Hash(binary), err
}

func (p *project) compile(env []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	out := filepath.Join(dir, "sidecar")
	if err := gobuild.Build(p.root, out, env...); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licences joins our licence and those of everything linked in, which ask to travel with a binary.
func (p *project) licences(env []string) ([]byte, error) {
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
