package locate

import (
	"os"
	"path/filepath"
	"strings"
)

// The guard shares dsh-kimi-channel-guard's directory, so that its users keep their backups.
const stateName = "state/kimi-channel-guard"

// Home returns DSH's home directory, by DSH's own rule.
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

// StateDir holds the lock, the hold, the log and, by default, the backups.
func StateDir() string { return filepath.Join(Home(), stateName) }

// RivalStateDir holds dsh-kimi-channel-guard's backups, whatever DSH_HOME says.
func RivalStateDir() string { return filepath.Join(userHome(), ".dsh", stateName) }

func userHome() string {
	home, _ := os.UserHomeDir() // Without one, this is the working directory.
	return absolute(home)
}

func profiles() (dirs []string) {
	parent := filepath.Join(Home(), "profiles")
	entries, _ := os.ReadDir(parent) // No directory, no profiles.
	for _, entry := range entries {
		if entry.Name() != "node_modules" {
			dirs = append(dirs, filepath.Join(parent, entry.Name()))
		}
	}
	return dirs
}
