// Release builds the npm tarballs: one for each platform's sidecar, and the plugin, whose manifest pins them.
// It publishes nothing. Run it from the module's root, as `npm run dist`; docs/releasing.md has the procedure.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
)

type options struct {
	out       string
	host      bool
	update    bool
	release   string
	published bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	var opts options
	flag.StringVar(&opts.out, "out", "dist", "write the tarballs to this `directory`")
	flag.BoolVar(&opts.host, "host", false, "build only this machine's platform, with the installed Go")
	flag.BoolVar(&opts.update, "update", false, "pin the source and the new binaries in manifest.json")
	flag.StringVar(&opts.release, "release", "", "fail unless this `tag` names the version and manifest.json pins exactly what was built")
	flag.BoolVar(&opts.published, "published", false, "build nothing, and fail unless this commit can be installed without Go")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q; see -help", flag.Arg(0))
	}
	if err := run(".", opts); err != nil {
		log.Fatal(err)
	}
}

func run(root string, opts options) error {
	modes := 0
	for _, isGiven := range []bool{opts.host, opts.update, opts.release != "", opts.published} {
		if isGiven {
			modes++
		}
	}
	if modes > 1 {
		return errors.New("give only one of -host, -update, -release and -published")
	}
	p, err := loadProject(root)
	if err != nil {
		return err
	}
	switch {
	case opts.published:
		return p.checkPublished()
	case opts.release != "" && opts.release != p.tag():
		return fmt.Errorf("the tag is %s but manifest.json says %s; tag the commit of that release", opts.release, p.tag())
	case opts.update && p.hasTag(p.tag()):
		// npm never lets a published version change, so other pins would match no package that users can get.
		return fmt.Errorf("%s is tagged already, so its pins are final; raise the version first", p.tag())
	}
	return p.dist(opts)
}

// dist lays each package out in a directory of its own, and has npm pack them all.
func (p *project) dist(opts options) error {
	stage, err := os.MkdirTemp("", "dist-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }()

	built, err := p.stagePlatforms(stage, opts.host)
	if err != nil {
		return err
	}
	isPinned := reflect.DeepEqual(built, p.manifest)
	if opts.release != "" && !isPinned {
		return errors.New("manifest.json does not pin this source and its binaries; run `npm run dist -- -update`, commit, and tag that commit")
	}
	if err := p.stagePlugin(filepath.Join(stage, p.pkg.Name), built); err != nil {
		return err
	}
	if err := p.pack(stage, opts.out); err != nil {
		return err
	}

	if opts.update {
		return os.WriteFile(p.path(manifestFile), encode(built), 0o644)
	}
	if !isPinned && !opts.host {
		log.Print("manifest.json does not pin this source and its binaries, so an install of this commit from Git needs Go")
	}
	return nil
}
