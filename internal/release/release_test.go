package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
)

const tag = "v" + buildinfo.Version

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, root, name, text string) {
	t.Helper()
	path := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// smallProject has this machine's platform alone and a sidecar that compiles in a moment.
func smallProject(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	write(t, root, "go.mod", "module example.test/guard\n\ngo 1.24\n")
	write(t, root, "cmd/dsh-channel-guard/main.go", "package main\n\nfunc main() {}\n")
	write(t, root, "LICENSE", "Our licence\n")
	write(t, root, "package.json", fmt.Sprintf(`{"name": "guard", "version": %[1]q, "files": ["manifest.json"], "optionalDependencies": {"guard-here": %[1]q}}`, buildinfo.Version))
	write(t, root, manifestFile, string(encode(manifest{
		Version: buildinfo.Version, Protocol: buildinfo.Protocol, Toolchain: "local",
		Platforms: map[string]*pin{hostPlatform(): {Package: "guard-here", SHA256: "stale"}},
	})))
	return root
}

func tarballIn(dir, name string) []byte {
	return must(os.ReadFile(filepath.Join(dir, name+"-"+buildinfo.Version+".tgz")))
}

func unpack(tarball []byte) map[string][]byte {
	files := map[string][]byte{}
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(tarball))))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		files[strings.TrimPrefix(must(header, err).Name, "package/")] = must(io.ReadAll(archive))
	}
}

func mustDist(t *testing.T, root string, opts options) string {
	t.Helper()
	opts.out = t.TempDir()
	if err := dist(root, opts); err != nil {
		t.Fatal(err)
	}
	return opts.out
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one containing %q", err, text)
	}
}

func TestStaleHashesStopOnlyARelease(t *testing.T) {
	root := smallProject(t)

	out := mustDist(t, root, options{})
	binary := "guard"
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	platform := unpack(tarballIn(out, "guard-here"))
	if sum := fmt.Sprintf("%x", sha256.Sum256(platform[binary])); !bytes.Contains(unpack(tarballIn(out, "guard"))[manifestFile], []byte(sum)) {
		t.Error("the packed manifest does not pin the packed binary")
	}
	if !bytes.HasPrefix(platform["LICENSE"], []byte("Our licence\n")) {
		t.Error("the platform package lacks the licence")
	}

	refused := t.TempDir()
	wantError(t, dist(root, options{out: refused, release: tag}), "does not pin")
	if left := must(os.ReadDir(refused)); len(left) > 0 {
		t.Errorf("a refused release wrote %v", left)
	}

	mustDist(t, root, options{update: true})
	mustDist(t, root, options{release: tag})
	wantError(t, dist(root, options{out: refused, release: "v9.9.9"}), "the tag is v9.9.9")
}

func TestTarballsDoNotDependOnTheCheckout(t *testing.T) {
	first, second := mustDist(t, smallProject(t), options{}), mustDist(t, smallProject(t), options{})
	for _, name := range []string{"guard", "guard-here"} {
		if !bytes.Equal(tarballIn(first, name), tarballIn(second, name)) {
			t.Errorf("%s differs between two checkouts", name)
		}
	}
}

func TestEarlierTarballsGoAndOtherFilesStay(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "guard-0.0.1.tgz", "")
	write(t, dir, "other.tgz", "")
	if err := writeTarballs(dir, "guard", "1.0.0", map[string][]byte{"guard": nil}); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, file := range must(os.ReadDir(dir)) {
		names = append(names, file.Name())
	}
	if want := []string{"guard-1.0.0.tgz", "other.tgz"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestDisagreementIsRefused(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{"package.json", `"version": "`, `"version": "9`, "the version is"},
		{manifestFile, `"version": "`, `"version": "9`, "the version is"},
		{manifestFile, `"protocol": `, `"protocol": 9`, "the protocol is"},
		{"package.json", `"guard-here": "`, `"guard-here": "^`, "optionalDependencies"},
	} {
		root := smallProject(t)
		write(t, root, c.file, strings.Replace(string(must(os.ReadFile(filepath.Join(root, c.file)))), c.from, c.to, 1))
		_, err := loadProject(root)
		wantError(t, err, c.want)
	}
}

func TestThisPluginPacksItsSourceAndNoTests(t *testing.T) {
	project, err := loadProject("../..")
	if err != nil {
		t.Fatal(err)
	}
	files := unpack(must(project.packPlugin()))
	for _, name := range []string{"LICENSE", "go.sum", "cmd/dsh-channel-guard/main.go", "internal/release/selfbuild/main.go", "plugin/client.js", "icon.svg", "locale/zh.json"} {
		if files[name] == nil {
			t.Errorf("the package lacks %s", name)
		}
	}
	for name := range maps.Keys(files) {
		if strings.Contains(name, "test") || strings.Contains(name, "standin") || strings.HasPrefix(name, "e2e/") {
			t.Errorf("the package holds %s", name)
		}
	}
}
