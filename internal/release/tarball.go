package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type entry struct {
	name       string
	data       []byte
	executable bool
}

// packPlugin packs what npm would, but with the manifest in memory, so that the tarballs of one run always match.
func (p *project) packPlugin() ([]byte, error) {
	npm := exec.Command("npm", "pack", "--dry-run", "--json", "--ignore-scripts")
	npm.Dir, npm.Stderr = p.root, os.Stderr
	output, err := npm.Output()
	if err != nil {
		return nil, fmt.Errorf("npm pack: %w", err)
	}
	var listing [1]struct{ Files []struct{ Path string } }
	if err := json.Unmarshal(output, &listing); err != nil {
		return nil, fmt.Errorf("npm pack: %w", err)
	}

	var entries []entry
	for _, file := range listing[0].Files {
		data, err := os.ReadFile(p.path(file.Path))
		if err != nil {
			return nil, err
		}
		if file.Path == manifestFile {
			data = encode(p.manifest)
		}
		// Not the file's mode, which depends on the checkout's system.
		entries = append(entries, entry{name: file.Path, data: data, executable: bytes.HasPrefix(data, []byte("#!"))})
	}
	return pack(entries)
}

// pack makes an npm tarball that depends on nothing but the entries.
func pack(entries []entry) ([]byte, error) {
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	archive := tar.NewWriter(zipper)
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	for _, e := range entries {
		// The date is the one npm stamps; some tools refuse anything before 1980.
		header := &tar.Header{Name: "package/" + e.name, Size: int64(len(e.data)), Mode: 0o644, ModTime: time.Date(1985, 10, 26, 8, 15, 0, 0, time.UTC)}
		if e.executable {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(e.data); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), zipper.Close())
	return packed.Bytes(), err
}

// writeTarballs first removes those of an earlier run, which must not be published along with these.
func writeTarballs(dir, plugin, version string, tarballs map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	earlier, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, file := range earlier {
		if strings.HasPrefix(file.Name(), plugin+"-") && strings.HasSuffix(file.Name(), ".tgz") {
			if err := os.Remove(filepath.Join(dir, file.Name())); err != nil {
				return err
			}
		}
	}
	for name, data := range tarballs {
		if err := os.WriteFile(filepath.Join(dir, name+"-"+version+".tgz"), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
