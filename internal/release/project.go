package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
)

const manifestFile = "manifest.json"

// manifest is what the plugin's launcher knows of the sidecar.
type manifest struct {
	Version  string `json:"version"`
	Protocol int    `json:"protocol"`
	// Toolchain is the Go release that gives the pinned hashes.
	Toolchain string `json:"toolchain"`
	// Platforms is keyed on Node's process.platform and process.arch, joined by a hyphen.
	Platforms map[string]*pin `json:"platforms"`
}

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

// encode formats JSON as npm does.
func encode(value any) []byte {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err) // Only plain strings, numbers and JSON that has been parsed come here.
	}
	return append(data, '\n')
}
