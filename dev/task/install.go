package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// install runs a package manager in dir, unless the folder `into` there was installed from this very lockfile.
func install(dir, lockfile, into string, command ...string) error {
	locked, err := os.ReadFile(filepath.Join(dir, lockfile))
	if err != nil {
		return err
	}
	stamp := filepath.Join(dir, into, ".installed")
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, locked) {
		return nil
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if err := show(cmd, "in "+dir); err != nil {
		return err
	}
	return os.WriteFile(stamp, locked, 0o644)
}

func installPackages(dir string) error {
	return install(dir, "package-lock.json", "node_modules", "npm", "ci")
}

// installNode installs e2e's packages and puts their Node 24, which the harness needs, first on PATH.
func installNode() error {
	if err := installPackages("e2e"); err != nil {
		return err
	}
	bin, err := filepath.Abs("e2e/node_modules/node/bin")
	if err != nil {
		return err
	}
	return os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// installHost installs DSH, which DeepSeek ships as one executable in a Python wheel.
func installHost() error {
	python, err := findPython()
	if err != nil {
		return err
	}
	if err := installNode(); err != nil {
		return err
	}
	return install("e2e/host", "requirements.txt", "installed", python, "-m", "pip", "install", "--quiet", "--upgrade",
		"--no-deps", "--only-binary=:all:", "--require-hashes", "--requirement=requirements.txt", "--target=installed")
}

var errNoPython = errors.New("FAILED: DSH comes in a Python wheel, and no Python with pip is on PATH; " +
	"install Python 3.10 or later (on Debian or Ubuntu, the package python3-pip) and run this again")

// findPython tries each usual name, since Windows has a python3 that only opens its store.
func findPython() (string, error) {
	for _, name := range []string{"python3", "python", "py"} {
		if exec.Command(name, "-c", "import pip").Run() == nil {
			return name, nil
		}
	}
	return "", errNoPython
}

// installBrowser gets what the web tests need from apt, unless it is there: Chromium, and a Chinese font,
// without which the Chinese pages would be measured in placeholder boxes. macOS and Windows come with such a font.
func installBrowser() error {
	lacksChromium := os.Getenv("CHROMIUM") == "" && !onPath("chromium") && !onPath("chromium-browser")
	if !onPath("apt-get") {
		if lacksChromium {
			return errors.New("FAILED: the web tests need Chromium; install it, or set CHROMIUM to the path of Chromium or Chrome")
		}
		return nil
	}

	var packages []string
	if lacksChromium {
		packages = append(packages, "chromium")
	}
	if chineseFonts, _ := exec.Command("fc-list", ":lang=zh").Output(); len(chineseFonts) == 0 {
		packages = append(packages, "fontconfig", "fonts-noto-cjk")
	}
	if len(packages) == 0 {
		return nil
	}
	if err := aptGet("update"); err != nil {
		return err
	}
	return aptGet(append([]string{"install", "--yes", "--no-install-recommends"}, packages...)...)
}

func aptGet(args ...string) error {
	args = append([]string{"DEBIAN_FRONTEND=noninteractive", "apt-get"}, args...)
	if os.Geteuid() == 0 {
		return run("env", args...)
	}
	return run("sudo", append([]string{"env"}, args...)...)
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
