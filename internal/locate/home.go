package locate

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

// The guard shares dsh-kimi-channel-guard's directory, so that its users keep their backups.
const stateName = "state/kimi-channel-guard"

// Home returns the home directory that a DSH started in this environment would use.
func Home() string {
	home := os.Getenv("DSH_HOME")
	if strings.TrimSpace(home) == "" {
		home = "~/.dsh"
	}
	if home == "~" || strings.HasPrefix(home, "~/") || strings.HasPrefix(home, `~\`) {
		return filepath.Join(userHome(), home[1:])
	}
	return absolute(home)
}

// StateDir is the guard's directory in Home. It has the log and, by default, the backups.
func StateDir() string { return filepath.Join(Home(), stateName) }

// RivalStateDir has dsh-kimi-channel-guard's backups, whatever DSH_HOME says.
func RivalStateDir() string { return filepath.Join(userHome(), ".dsh", stateName) }

// StateDirs returns the guard's directory in each of the package's homes. The first is the one
// that the DSH which runs the package uses, even if this shell has another DSH_HOME.
func (p Package) StateDirs() (dirs []string) {
	for _, home := range p.homes() {
		dirs = append(dirs, filepath.Join(home, stateName))
	}
	return dirs
}

// Profile returns the name by which `dsh --profile` in this environment knows the package's
// profile, or "" if there is none.
func (p Package) Profile() string {
	if home, profile := splitProfilePath(p.Path); disk.SameFile(home, Home()) {
		return profile
	}
	return ""
}

// homes returns the DSH homes that the package's paths lie in, and then Home, each once.
func (p Package) homes() (homes []string) {
	rootHome, _ := splitProfilePath(p.Root)
	pathHome, _ := splitProfilePath(p.Path)
	for _, home := range []string{rootHome, pathHome, Home()} {
		if home != "" {
			homes = disk.AppendDistinct(homes, home)
		}
	}
	return homes
}

// splitProfilePath takes apart HOME/profiles/PROFILE/node_modules/…, and HOME/profiles/node_modules/…,
// which all profiles share. For any other path it returns nothing.
func splitProfilePath(path string) (home, profile string) {
	dir, _, isInstalled := strings.Cut(path, filepath.FromSlash("/node_modules/"))
	switch parent := filepath.Dir(dir); {
	case isInstalled && filepath.Base(parent) == "profiles":
		return filepath.Dir(parent), filepath.Base(dir)
	case isInstalled && filepath.Base(dir) == "profiles":
		return parent, ""
	}
	return "", ""
}

func userHome() string {
	home, _ := os.UserHomeDir() // Without one, this is the working directory.
	return absolute(home)
}

func profileDirs(home string) (dirs []string) {
	parent := filepath.Join(home, "profiles")
	for _, entry := range disk.List(parent) {
		if entry.Name() != "node_modules" {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}
