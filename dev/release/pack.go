package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// maxTarballSize keeps an install quick on a slow connection.
const maxTarballSize = 8 << 20

// stagePlugin copies to dir what package.json's `files` names, and leaves it to npm to apply the exclusions.
// The copy's manifest pins the binaries of this run, so that the tarballs of one run always work together.
func (p *project) stagePlugin(dir string, built manifest) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	alwaysPacked := []string{"package.json", "README.md", "LICENSE"}
	for _, name := range append(alwaysPacked, p.pkg.Files...) {
		if isExclusion := strings.HasPrefix(name, "!"); isExclusion {
			continue
		}
		if err := copyPath(p.path(name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), encode(built), 0o644)
}

func copyPath(from, to string) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}

// pack has npm make a tarball in out of each directory in stage, which is named after its package.
// It reads nothing that npm prints, since that differs between npm's releases.
func (p *project) pack(stage, out string) error {
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	if err := p.removeEarlierTarballs(out); err != nil {
		return err
	}
	packages, err := os.ReadDir(stage)
	if err != nil {
		return err
	}
	for _, dir := range packages {
		if _, err := output(filepath.Join(stage, dir.Name()), "npm", "pack", "--ignore-scripts", "--pack-destination", out); err != nil {
			return err
		}
		tarball, err := os.Stat(filepath.Join(out, dir.Name()+"-"+p.pkg.Version+".tgz"))
		if err != nil {
			return err
		}
		fmt.Printf("%5.2f MiB  %s\n", float64(tarball.Size())/(1<<20), tarball.Name())
		if tarball.Size() > maxTarballSize {
			return fmt.Errorf("%s is over the limit of %d MiB; find the dependency that grew", tarball.Name(), maxTarballSize>>20)
		}
	}
	return nil
}

// removeEarlierTarballs keeps those of another run from being published along with this one's. It makes dir if need be.
func (p *project) removeEarlierTarballs(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if strings.HasPrefix(file.Name(), p.pkg.Name+"-") && strings.HasSuffix(file.Name(), ".tgz") {
			if err := os.Remove(filepath.Join(dir, file.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
