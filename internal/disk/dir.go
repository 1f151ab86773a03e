package disk

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// List returns a directory's entries, sorted by name. A directory that cannot be read has none.
func List(dir string) []fs.DirEntry {
	handle, err := open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = handle.Close() }()
	entries, _ := handle.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// PackageFiles returns the slash-separated path of each regular file of the package at root, in
// lexical order. Links are not followed: a file inside the package is found under its real name.
func PackageFiles(root string) (files []string) {
	var visit func(dir string)
	visit = func(dir string) {
		for _, entry := range List(filepath.Join(root, dir)) {
			switch relative := path.Join(dir, entry.Name()); {
			case entry.Type().IsRegular():
				files = append(files, relative)
			case entry.IsDir() && !isForeignDir(entry.Name()):
				visit(relative)
			}
		}
	}
	visit(".")
	return files
}

// isForeignDir reports whether a directory of that name is in a package without being part of it.
func isForeignDir(name string) bool { return name == "node_modules" || name == ".git" }

// IsPackageScript reports whether a slash-separated path names a JavaScript file that is part of
// a package. These are the only files that the guard ever changes.
func IsPackageScript(relative string) bool {
	isInside := fs.ValidPath(relative) && filepath.IsLocal(relative) && !strings.Contains(relative, `\`)
	return isInside && HasScriptExtension(relative) && !slices.ContainsFunc(strings.Split(relative, "/"), isForeignDir)
}

// HasScriptExtension reports whether a slash-separated path ends as that of a JavaScript file does.
func HasScriptExtension(relative string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(relative))
}

// PackageScripts returns those of PackageFiles that may have a patch block.
func PackageScripts(root string) []string {
	return slices.DeleteFunc(PackageFiles(root), func(relative string) bool { return !IsPackageScript(relative) })
}

// AppendDistinct appends dir to dirs, unless it is among them under this or another name.
func AppendDistinct(dirs []string, dir string) []string {
	if slices.ContainsFunc(dirs, func(listed string) bool { return listed == dir || SameFile(listed, dir) }) {
		return dirs
	}
	return append(dirs, dir)
}

// MakeDir makes a directory and its missing parents with mode 0700, and returns those that it made.
func MakeDir(dir string) (made []string, err error) {
	if _, err := os.Stat(dir); err == nil || filepath.Dir(dir) == dir {
		return nil, err
	}
	if made, err = MakeDir(filepath.Dir(dir)); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		return made, nil
	} else if err != nil {
		return nil, err
	}
	Adopt(dir)
	return append(made, dir), os.Chmod(dir, 0o700)
}

// Adopt gives what root has made in a user's directory to that user, who could otherwise not run
// the guard again after one sudo.
func Adopt(path string) {
	if os.Geteuid() != 0 {
		return
	}
	if info, err := os.Stat(filepath.Dir(path)); err == nil {
		owner := OwnerOf(info)
		_ = os.Lchown(path, owner.UID, owner.GID) // A file system without owners has nothing to repair.
	}
}
