package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// install runs a package manager in dir, unless node_modules there was installed from this very lockfile.
func install(dir, lockfile, name string, args ...string) error {
	locked, err := os.ReadFile(filepath.Join(dir, lockfile))
	if err != nil {
		return err
	}
	stamp := filepath.Join(dir, "node_modules", ".installed")
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, locked) {
		return nil
	}
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	if err := show(cmd, "in "+dir); err != nil {
		return err
	}
	return os.WriteFile(stamp, locked, 0o644)
}

// installNode installs e2e's packages and puts their Node 24, which DSH needs, first on PATH.
func installNode() error {
	if err := install("e2e", "package-lock.json", "npm", "ci"); err != nil {
		return err
	}
	bin, err := filepath.Abs("e2e/node_modules/node/bin")
	if err != nil {
		return err
	}
	return os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// installHost installs DSH, with pnpm because npm's resolver never finishes on it.
func installHost() error {
	if err := installNode(); err != nil {
		return err
	}
	return install("e2e/host", "pnpm-lock.yaml",
		"node", "../node_modules/pnpm/bin/pnpm.mjs", "install", "--frozen-lockfile", "--config.confirm-modules-purge=false")
}

// installChromium gets Debian's Chromium for the web tests, unless they would find one already.
func installChromium() error {
	if os.Getenv("CHROMIUM") != "" || onPath("chromium") || onPath("chromium-browser") {
		return nil
	}
	if !onPath("apt-get") {
		return errors.New("FAILED: the web tests need Chromium; install it, or set CHROMIUM to the path of Chromium or Chrome")
	}
	apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get"}
	if os.Geteuid() != 0 {
		apt = append([]string{"sudo"}, apt...)
	}
	if err := run(apt[0], append(apt[1:], "update")...); err != nil {
		return err
	}
	return run(apt[0], append(apt[1:], "install", "--yes", "--no-install-recommends", "chromium")...)
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
