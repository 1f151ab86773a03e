package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
)

// checksumField is where a platform package's package.json states the SHA-256 of its binary.
const checksumField = "sidecarSha256"

// checkPublished is the rule for main, from which plugin hubs install: the sidecar's source is the pinned one,
// and the registry has the pinned binary for every platform.
func (p *project) checkPublished() error {
	tags, err := output(p.root, "git", "tag", "--list", "v*")
	if err != nil {
		return err
	}
	if tags == "" {
		log.Print("no release is tagged yet, so every install needs Go and there is nothing to check")
		return nil
	}

	source, err := p.sourceHash()
	if err != nil {
		return err
	}
	if source != p.manifest.Source {
		return errors.New("the sidecar's source is not the one that manifest.json pins, so an install of this commit needs Go; " +
			"put the change on the branch next, from where a release takes it to main")
	}
	for _, platform := range slices.Sorted(maps.Keys(p.manifest.Platforms)) {
		pinned := p.manifest.Platforms[platform]
		spec := pinned.Package + "@" + p.manifest.Version
		published, err := output(p.root, "npm", "view", "--prefer-online", spec, checksumField)
		if err != nil {
			return fmt.Errorf("%s must be published before main names it: %w", spec, err)
		}
		if published != pinned.SHA256 {
			return fmt.Errorf("the published %s has another binary than manifest.json pins; put the pins back, or release a new version", spec)
		}
	}
	return nil
}
