package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
)

const manifestFile = "manifest.json"

// manifest is what the plugin's launcher knows of the sidecar.
type manifest struct {
	Version  string `json:"version"`
	Protocol int    `json:"protocol"`
	// Toolchain is the Go release that gives the pinned hashes.
	Toolchain string `json:"toolchain"`
	// Source is the hash of the source from which the pinned binaries were built. The launcher runs them with no other.
	Source string `json:"source"`
	// Platforms is keyed on Node's process.platform and process.arch, joined by a hyphen.
	Platforms map[string]pin `json:"platforms"`
}

// A pin names the npm package of one platform, and the only binary that may be run from it.
type pin struct {
	Package string `json:"package"`
	SHA256  string `json:"sha256"`
}

type project struct {
	root     string
	manifest manifest
	pkg      struct {
		Name                 string
		Version              string
		License              string
		Files                []string
		Repository           json.RawMessage
		OptionalDependencies map[string]string
	}
}

func (p *project) path(name string) string { return filepath.Join(p.root, filepath.FromSlash(name)) }

// loadProject reads the places that state the version, and refuses to go on unless they agree.
func loadProject(root string) (*project, error) {
	p := &project{root: root}
	for name, into := range map[string]any{manifestFile: &p.manifest, "package.json": &p.pkg} {
		data, err := os.ReadFile(p.path(name))
		if err != nil {
			return nil, fmt.Errorf("%w; run this from the repository's root", err)
		}
		if err := json.Unmarshal(data, into); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}

	m := p.manifest
	if m.Version != p.pkg.Version || m.Version != buildinfo.Version {
		return nil, fmt.Errorf("the version is %s in manifest.json, %s in package.json and %s in internal/buildinfo; make them agree",
			m.Version, p.pkg.Version, buildinfo.Version)
	}
	if m.Protocol != buildinfo.Protocol {
		return nil, fmt.Errorf("the protocol is %d in manifest.json and %d in internal/buildinfo; make them agree", m.Protocol, buildinfo.Protocol)
	}
	want := map[string]string{}
	for _, pin := range m.Platforms {
		want[pin.Package] = m.Version
	}
	if !maps.Equal(want, p.pkg.OptionalDependencies) {
		return nil, fmt.Errorf("optionalDependencies in package.json must be the platform packages of manifest.json, each at exactly %s", m.Version)
	}
	return p, nil
}

func (p *project) tag() string { return "v" + p.manifest.Version }

func (p *project) hasTag(tag string) bool {
	_, err := output(p.root, "git", "rev-parse", "--verify", "refs/tags/"+tag)
	return err == nil
}

// sourceHash asks the launcher, so that what is pinned is exactly what it will compare.
func (p *project) sourceHash() (string, error) {
	return output(p.root, "node", "--input-type=module", "--eval",
		"import { hashSource } from './plugin/host/source.js'; console.log(hashSource())")
}

// output runs a command in dir and returns what it printed. Its stderr is shown only if it fails.
func output(dir, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, args[0], err, stderr.String())
	}
	return strings.TrimSpace(string(stdout)), nil
}

// encode formats JSON as npm does.
func encode(value any) []byte {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err) // Only plain strings, numbers and JSON that has been parsed come here.
	}
	return append(data, '\n')
}
