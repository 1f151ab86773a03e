package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/gobuild"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// Go and Node name all other systems and processors alike.
var (
	nodeNames = map[string]string{"windows": "win32", "amd64": "x64"}
	goNames   = map[string]string{"win32": "windows", "x64": "amd64"}
)

func hostPlatform() string {
	return cmp.Or(nodeNames[runtime.GOOS], runtime.GOOS) + "-" + cmp.Or(nodeNames[runtime.GOARCH], runtime.GOARCH)
}

// stagePlatforms builds the platform packages into stage, and returns the manifest that pins them and nothing else.
func (p *project) stagePlatforms(stage string, hostOnly bool) (built manifest, err error) {
	platforms, toolchain := slices.Sorted(maps.Keys(p.manifest.Platforms)), p.manifest.Toolchain
	if hostOnly {
		platforms, toolchain = []string{hostPlatform()}, "auto"
	}
	built = p.manifest
	built.Platforms = map[string]pin{}
	if built.Source, err = p.sourceHash(); err != nil {
		return built, err
	}
	for _, platform := range platforms {
		name := p.manifest.Platforms[platform].Package
		if name == "" {
			return built, fmt.Errorf("manifest.json lists no platform %s; run without -host", platform)
		}
		sum, err := p.stagePlatform(filepath.Join(stage, name), platform, toolchain)
		if err != nil {
			return built, fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Printf("%s  %s\n", sum, platform)
		built.Platforms[platform] = pin{Package: name, SHA256: sum}
	}

	sourceAfter, err := p.sourceHash()
	if err == nil && sourceAfter != built.Source {
		err = errors.New("the source changed during the build; run this again")
	}
	return built, err
}

// stagePlatform writes one platform's package to dir, and returns the SHA-256 of its binary.
func (p *project) stagePlatform(dir, platform, toolchain string) (string, error) {
	system, cpu, _ := strings.Cut(platform, "-")
	env := []string{"GOOS=" + cmp.Or(goNames[system], system), "GOARCH=" + cmp.Or(goNames[cpu], cpu), "GOTOOLCHAIN=" + toolchain}
	binaryPath := filepath.Join(dir, p.pkg.Name)
	if system == "win32" {
		binaryPath += ".exe"
	}
	if err := gobuild.Build(p.root, binaryPath, env...); err != nil {
		return "", err
	}
	binary, err := os.ReadFile(binaryPath)
	if err != nil {
		return "", err
	}
	licences, err := p.licences(env)
	if err != nil {
		return "", err
	}

	sum := disk.Hash(binary)
	description := fmt.Sprintf("The background program of %s for %s. The plugin installs it as an optional dependency.", p.pkg.Name, platform)
	packageJSON := encode(map[string]any{
		"name":        filepath.Base(dir),
		"version":     p.manifest.Version,
		"description": description,
		"license":     p.pkg.License,
		"repository":  p.pkg.Repository,
		"os":          []string{system},
		"cpu":         []string{cpu},
		checksumField: sum,
	})
	return sum, errors.Join(
		os.WriteFile(filepath.Join(dir, "package.json"), packageJSON, 0o644),
		os.WriteFile(filepath.Join(dir, "README.md"), []byte(description+"\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "LICENSE"), licences, 0o644),
	)
}
