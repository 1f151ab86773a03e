package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/macho"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/gobuild"
	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/buildinfo"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

const (
	tag      = "v" + buildinfo.Version
	checkout = "../.."
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallProject has one platform, the real launcher, and a sidecar that compiles in a moment.
func smallProject(t *testing.T, platform string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":                        "module example.test/guard\n\ngo 1.24\n",
		"go.sum":                        "",
		"cmd/dsh-channel-guard/main.go": "package main\n\nfunc main() {}\n",
		"backup/notes":                  "",
		"internal/notes":                "",
		"patch/wrapper.js":              "",
		"README.md":                     "",
		"LICENSE":                       "Our licence\n",
		"package.json": fmt.Sprintf(`{"name": "guard", "version": %[1]q, "type": "module", "files": ["manifest.json"],
			"optionalDependencies": {"guard-here": %[1]q}}`, buildinfo.Version),
		manifestFile: string(encode(manifest{
			Version: buildinfo.Version, Protocol: buildinfo.Protocol, Toolchain: "local",
			Platforms: map[string]pin{platform: {Package: "guard-here"}},
		})),
	} {
		standin.Write(t, content, root, name)
	}
	standin.Must(t, copyPath(filepath.Join(checkout, "plugin/host"), filepath.Join(root, "plugin/host")))
	must(output(root, "git", "init"))
	return root
}

func tagRelease(root string) {
	settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false", "-c", "tag.gpgsign=false"}
	must(output(root, "git", append(settings, "commit", "--allow-empty", "-m", "Release")...))
	must(output(root, "git", append(settings, "tag", tag)...))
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

// mustDist returns the directory with the tarballs.
func mustDist(t *testing.T, root string, opts options) string {
	t.Helper()
	opts.out = t.TempDir()
	standin.Must(t, run(root, opts))
	return opts.out
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one containing %q", err, text)
	}
}

func TestOnlyAPinnedCommitIsReleased(t *testing.T) {
	root := smallProject(t, hostPlatform())

	out := mustDist(t, root, options{})
	binary := "guard"
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	platformFiles, packedManifest := unpack(tarballIn(out, "guard-here")), string(unpack(tarballIn(out, "guard"))[manifestFile])
	for _, hash := range []string{disk.Hash(platformFiles[binary]), must(must(loadProject(root)).sourceHash())} {
		if !strings.Contains(packedManifest, `"`+hash+`"`) {
			t.Errorf("the packed manifest does not pin %s", hash)
		}
	}
	if !bytes.HasPrefix(platformFiles["LICENSE"], []byte("Our licence\n")) {
		t.Error("the platform package lacks the licence")
	}

	refused := t.TempDir()
	wantError(t, run(root, options{out: refused, release: tag}), "does not pin")
	mustDist(t, root, options{update: true})
	tagRelease(root)
	mustDist(t, root, options{release: tag})
	wantError(t, run(root, options{out: refused, release: "v9.9.9"}), "the tag is v9.9.9")

	standin.Write(t, "changed", root, "patch/wrapper.js")
	wantError(t, run(root, options{out: refused, release: tag}), "does not pin")
	wantError(t, run(root, options{out: refused, update: true}), "its pins are final")
	if left := must(os.ReadDir(refused)); len(left) > 0 {
		t.Errorf("a refused run wrote %v", left)
	}
}

func TestMainMayNameOnlyWhatIsPublished(t *testing.T) {
	var publishedSum atomic.Pointer[string]
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/guard-here" || publishedSum.Load() == nil {
			http.NotFound(w, r)
			return
		}
		_, _ = fmt.Fprintf(w, `{"name": "guard-here", "dist-tags": {"latest": %[1]q},
			"versions": {%[1]q: {"name": "guard-here", "version": %[1]q, %q: %q}}}`, buildinfo.Version, checksumField, *publishedSum.Load())
	}))
	defer registry.Close()
	t.Setenv("npm_config_registry", registry.URL)
	t.Setenv("npm_config_cache", t.TempDir())
	root := smallProject(t, hostPlatform())
	check := func() error { return run(root, options{published: true}) }

	standin.Must(t, check()) // Nothing is released yet.
	mustDist(t, root, options{update: true})
	tagRelease(root)
	wantError(t, check(), "must be published before main names it")
	publishedSum.Store(new("another"))
	wantError(t, check(), "has another binary")
	publishedSum.Store(new(must(loadProject(root)).manifest.Platforms[hostPlatform()].SHA256))
	standin.Must(t, check())
	standin.Write(t, "changed", root, "patch/wrapper.js")
	wantError(t, check(), "needs Go")
}

func TestMacBinariesHaveAUUIDAndDoNotDependOnTheCheckout(t *testing.T) {
	first, second := mustDist(t, smallProject(t, "darwin-arm64"), options{}), mustDist(t, smallProject(t, "darwin-arm64"), options{})
	for _, name := range []string{"guard", "guard-here"} {
		if !bytes.Equal(tarballIn(first, name), tarballIn(second, name)) {
			t.Errorf("%s differs between two checkouts", name)
		}
	}

	const lcUUID = 0x1b
	binary := must(macho.NewFile(bytes.NewReader(unpack(tarballIn(first, "guard-here"))["guard"])))
	isUUID := func(load macho.Load) bool {
		return binary.ByteOrder.Uint32(load.Raw()) == lcUUID && !bytes.Equal(load.Raw()[8:], make([]byte, 16))
	}
	if !slices.ContainsFunc(binary.Loads, isUUID) {
		t.Error("the binary has no LC_UUID")
	}
}

func TestEarlierTarballsGoAndOtherFilesStay(t *testing.T) {
	dir := t.TempDir()
	standin.Write(t, "", dir, "guard-0.0.1.tgz")
	standin.Write(t, "", dir, "other.tgz")
	standin.Must(t, must(loadProject(smallProject(t, hostPlatform()))).removeEarlierTarballs(dir))
	if left := must(os.ReadDir(dir)); len(left) != 1 || left[0].Name() != "other.tgz" {
		t.Errorf("got %v, want only other.tgz", left)
	}
}

func TestDisagreementIsRefused(t *testing.T) {
	for _, c := range []struct{ file, from, to, want string }{
		{"package.json", `"version": "`, `"version": "9`, "the version is"},
		{manifestFile, `"version": "`, `"version": "9`, "the version is"},
		{manifestFile, `"protocol": `, `"protocol": 9`, "the protocol is"},
		{"package.json", `"guard-here": "`, `"guard-here": "^`, "optionalDependencies"},
	} {
		root := smallProject(t, hostPlatform())
		standin.Write(t, strings.Replace(standin.Read(t, root, c.file), c.from, c.to, 1), root, c.file)
		_, err := loadProject(root)
		wantError(t, err, c.want)
	}
}

func TestThisPluginPacksWhatABuildNeedsAndNoTests(t *testing.T) {
	p := must(loadProject(checkout))
	stage, out := t.TempDir(), t.TempDir()
	standin.Must(t, p.stagePlugin(filepath.Join(stage, p.pkg.Name), p.manifest))
	standin.Must(t, p.pack(stage, out))
	packed := unpack(tarballIn(out, p.pkg.Name))
	hashed := strings.Fields(must(output(checkout, "node", "--input-type=module", "--eval",
		"import { sourceFiles } from './plugin/host/source.js'; console.log(sourceFiles().join(' '))")))

	for _, file := range buildInputs(gobuild.Main) {
		if !slices.Contains(hashed, file) {
			t.Errorf("%s goes into the binary, but not into the hash of its source", file)
		}
	}
	forDSH := []string{"LICENSE", "cordis.patch.yml", "plugin/client.js", "plugin/host/bundle.js", "plugin/host/bundle-later.js", "icon.svg", "locale/zh.json"}
	for _, file := range slices.Concat(hashed, buildInputs("./dev/selfbuild"), forDSH) {
		if packed[file] == nil {
			t.Errorf("the package lacks %s", file)
		}
	}
	forDevelopers := regexp.MustCompile(`[._]test\.|(^|/)test(data)?/|^(e2e|tools|dev/(task|release|standin)|plugin/client)/`)
	for file := range packed {
		if forDevelopers.MatchString(file) {
			t.Errorf("the package contains %s", file)
		}
	}
}

// buildInputs lists this module's files that Go reads to build a program, those of other systems included.
func buildInputs(program string) (files []string) {
	const format = `{{if and .Module .Module.Main}}{{$dir := slice .ImportPath (len .Module.Path)}}` +
		`{{range .GoFiles}}{{$dir}}/{{.}} {{end}}{{range .IgnoredGoFiles}}{{$dir}}/{{.}} {{end}}{{range .EmbedFiles}}{{$dir}}/{{.}} {{end}}{{end}}`
	for file := range strings.FieldsSeq(must(output(checkout, "go", "list", "-deps", "-f", format, program))) {
		if !strings.HasSuffix(file, "_test.go") {
			files = append(files, strings.TrimPrefix(file, "/"))
		}
	}
	return files
}
