package node

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// The plugin sets these for the sidecar.
const (
	// programVariable names a program that can act as Node: the one that runs DSH, which may be Electron.
	programVariable = "DSH_CHANNEL_GUARD_NODE"
	// dshVariable names a file of DSH's installation. DSH hands plugins its own packages, such as
	// @deepseek-ai/dsh-llm, from there: they are not installed beside Subscriptions.
	dshVariable = "DSH_CHANNEL_GUARD_DSH"
)

const oldestMajor = 20

// Setting is what decides which Node is used, and where it finds DSH's packages. It starts no program.
func Setting() string { return fmt.Sprintf("%q %q", candidates(), dshFiles()) }

func candidates() []string {
	onPath, err := exec.LookPath("node")
	if err != nil {
		onPath = ""
	}
	return slices.DeleteFunc([]string{os.Getenv(programVariable), onPath}, func(program string) bool { return program == "" })
}

// dshFiles lists the files from which to look for a package that is not installed beside Subscriptions.
func dshFiles() []string {
	if named := os.Getenv(dshVariable); named != "" {
		return []string{named}
	}
	command, err := exec.LookPath("dsh")
	if err != nil {
		return []string{}
	}
	// The command is a link into the installation, or on Windows a script beside it.
	linked, _ := filepath.EvalSymlinks(command)
	return []string{linked, filepath.Join(filepath.Dir(command), "node_modules", "@deepseek-ai", "dsh", "package.json")}
}

// An installation is a Node as it describes itself.
type installation struct {
	Program        string
	Major          int
	PermissionFlag string
}

const describeYourself = `JSON.stringify({
	program: process.execPath,
	major: process.versions.bun || process.versions.deno ? 0 : parseInt(process.versions.node),
	permissionFlag: process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
})`

var errNoNode = fmt.Errorf("no Node %d or later was found on PATH", oldestMajor)

// find asks each candidate what it is. That runs none of the package's code, and has the user's environment, without
// which a version manager's shim could not find the real program.
func find(ctx context.Context) (found installation, err error) {
	if ctx.Err() != nil {
		return found, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for _, program := range candidates() {
		ask := exec.CommandContext(ctx, program, "-p", describeYourself)
		ask.Env, ask.WaitDelay = append(os.Environ(), "ELECTRON_RUN_AS_NODE=1", "NODE_OPTIONS="), time.Second
		if answer, err := ask.Output(); err == nil && json.Unmarshal(answer, &found) == nil && found.Major >= oldestMajor {
			return found, nil
		}
	}
	return installation{}, errNoNode
}
