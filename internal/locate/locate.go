// Package locate owns finding Subscriptions, and where DSH keeps things.
package locate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// The package that is patched, and the plugin that patches it too.
const (
	Name  = "@goodandready/dsh-subscriptions"
	Rival = "dsh-kimi-channel-guard"
)

// ErrMissing means that Subscriptions is not installed where it was looked for.
var ErrMissing = errors.New("the Subscriptions plugin (" + Name + ") was not found")

// ErrIncomplete means that the package's directory has no readable package.json.
var ErrIncomplete = errors.New("is not a complete package")

// A Query is what the user named. The first field that is set is the only place searched:
// falling through to another profile would patch a package that the user did not mean.
type Query struct {
	Target, ProfileDir, Profile string
}

// A Package is an installed Subscriptions.
type Package struct {
	// Path is where it was found, and Root the real path of that.
	Path, Root, Version string
}

// Find returns the one package that the query means.
func (q Query) Find() (Package, error) {
	if q.Target != "" {
		return open(absolute(q.Target))
	}
	bases := q.bases()
	for _, base := range bases {
		if path := resolve(base, Name); path != "" {
			return open(path)
		}
	}
	if q != (Query{}) {
		return Package{}, fmt.Errorf("%w from %s, so there is nothing to patch", ErrMissing, bases[0])
	}
	var paths, roots []string
	for _, path := range inProfiles(Home()) {
		if root, _ := filepath.EvalSymlinks(path); !slices.Contains(roots, root) {
			paths, roots = append(paths, path), append(roots, root)
		}
	}
	switch len(paths) {
	case 0:
		return Package{}, fmt.Errorf("%w in any profile under %s, so there is nothing to patch; if it is somewhere else, add --profile-dir or --target", ErrMissing, Home())
	case 1:
		return open(paths[0])
	}
	return Package{}, fmt.Errorf("several profiles have Subscriptions: %s; pick one with --profile NAME", strings.Join(paths, ", "))
}

// Flags returns the command-line flags that make this query.
func (q Query) Flags() []string {
	switch {
	case q.Target != "":
		return []string{"--target", absolute(q.Target)}
	case q.ProfileDir != "":
		return []string{"--profile-dir", absolute(q.ProfileDir)}
	case q.Profile != "":
		return []string{"--profile", q.Profile}
	}
	return nil
}

// Expected returns where an install would put the package, whether or not it is there.
func (q Query) Expected() (paths []string) {
	if q.Target != "" {
		return []string{absolute(q.Target)}
	}
	bases := q.bases()
	if q == (Query{}) {
		bases = append(bases, profileDirs(Home())...)
	}
	for _, base := range bases {
		paths = append(paths, filepath.Join(base, "node_modules", Name))
	}
	return paths
}

// bases returns the directories to resolve from, as Node would, in order.
func (q Query) bases() (dirs []string) {
	switch {
	case q.ProfileDir != "":
		return []string{absolute(q.ProfileDir)}
	case q.Profile != "":
		return []string{filepath.Join(Home(), "profiles", q.Profile)}
	}
	// The npm command runs a copy of the binary, so it says where its package is.
	own := os.Getenv("DSH_CHANNEL_GUARD_PACKAGE_DIR")
	if executable, err := os.Executable(); own == "" && err == nil {
		own = filepath.Dir(executable)
	}
	for _, dir := range []string{os.Getenv("DSH_PROFILE_DIR"), ".", own} {
		if dir != "" {
			dirs = append(dirs, absolute(dir))
		}
	}
	return dirs
}

// resolve looks for a package as Node does, in dir and then in each directory above it.
func resolve(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "node_modules", name)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// inProfiles returns the package's path in each profile of a home that has it.
func inProfiles(home string) (paths []string) {
	for _, profile := range profileDirs(home) {
		if path := resolve(profile, Name); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func open(path string) (Package, error) {
	root, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Package{}, fmt.Errorf("%w: there is no %s; check the path", ErrMissing, path)
	}
	var manifest struct{ Name, Version any }
	if err == nil {
		err = disk.ReadJSON(filepath.Join(root, "package.json"), &manifest)
	}
	if err != nil {
		return Package{}, fmt.Errorf("%s %w: %w; check the path, or remove Subscriptions and add it again", path, ErrIncomplete, err)
	}
	if name, _ := manifest.Name.(string); name != Name {
		return Package{}, fmt.Errorf("%s is the package %.100q, not %s; name the right directory with --target", path, name, Name)
	}
	version, _ := manifest.Version.(string)
	return Package{Path: path, Root: root, Version: version}, nil
}

// Aliases returns the links that lead to the package: the one it was found by, and the profiles'.
func (p Package) Aliases() (paths []string) {
	candidates := []string{p.Path}
	for _, home := range p.homes() {
		candidates = append(candidates, inProfiles(home)...)
	}
	for _, path := range candidates {
		root, _ := filepath.EvalSymlinks(path)
		if isLinkToPackage := root == p.Root && path != root; isLinkToPackage && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// HasRival reports whether dsh-kimi-channel-guard is installed beside the package.
func (p Package) HasRival() bool {
	return resolve(filepath.Dir(p.Path), Rival) != ""
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path // There is no working directory, so opening it reports the error.
}
