// Release builds the npm tarballs: one for each platform's sidecar, and the plugin, whose manifest pins their hashes.
// It publishes nothing. Run it from the module's root, as `npm run dist`; docs/releasing.md has the procedure.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

type options struct {
	out     string
	host    bool
	update  bool
	release string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	var opts options
	flag.StringVar(&opts.out, "out", "dist", "write the tarballs to this `directory`")
	flag.BoolVar(&opts.host, "host", false, "build only this machine's platform, with the installed Go")
	flag.BoolVar(&opts.update, "update", false, "write the new hashes to manifest.json")
	flag.StringVar(&opts.release, "release", "", "fail unless this `tag` names the version and manifest.json pins exactly what was built")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q; see -help", flag.Arg(0))
	}
	if err := dist(".", opts); err != nil {
		log.Fatal(err)
	}
}

func dist(root string, opts options) error {
	if opts.host && (opts.update || opts.release != "") || opts.update && opts.release != "" {
		return errors.New("give only one of -host, -update and -release")
	}
	project, err := loadProject(root)
	if err != nil {
		return err
	}
	if want := "v" + project.manifest.Version; opts.release != "" && opts.release != want {
		return fmt.Errorf("the tag is %s but manifest.json says %s; tag the commit of that release", opts.release, want)
	}

	names, toolchain := slices.Sorted(maps.Keys(project.manifest.Platforms)), project.manifest.Toolchain
	if opts.host {
		names, toolchain = []string{hostPlatform()}, "auto"
	}
	tarballs := map[string][]byte{}
	var stale []string
	for _, name := range names {
		pin, ok := project.manifest.Platforms[name]
		if !ok {
			return fmt.Errorf("manifest.json lists no platform %s; run without -host", name)
		}
		tarball, sum, err := project.packPlatform(name, toolchain)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Printf("%-13s %.2f MiB  %s\n", name, float64(len(tarball))/(1<<20), sum)
		tarballs[pin.Package] = tarball
		if sum != pin.SHA256 {
			stale = append(stale, name)
			pin.SHA256 = sum
		}
	}

	switch staleness := fmt.Sprintf("manifest.json does not pin the binaries built for %s", strings.Join(stale, ", ")); {
	case len(stale) == 0 || opts.host:
	case opts.release != "":
		return fmt.Errorf("%s; run `npm run dist -- -update`, commit, and tag that commit", staleness)
	case opts.update:
		if err := os.WriteFile(project.path(manifestFile), encode(project.manifest), 0o644); err != nil {
			return err
		}
	default:
		log.Printf("%s, as is usual between releases; before one, run `npm run dist -- -update`", staleness)
	}

	if tarballs[project.pkg.Name], err = project.packPlugin(); err != nil {
		return err
	}
	return writeTarballs(opts.out, project.pkg.Name, project.manifest.Version, tarballs)
}
