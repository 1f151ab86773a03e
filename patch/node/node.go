// Package node runs a package's code in a real Node, with its real dependencies. That has a scratch home, none of the
// user's environment, no network, no writes, and limits of time and memory. docs/sidecar.md says how.
package node

import (
	"bufio"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

//go:embed js/*.js
var ownFiles embed.FS

// An Engine runs one realm at a time, in one process for as long as that lasts. It costs nothing until Find.
type Engine struct {
	// Find looks for a Node, once. It must have succeeded before a Program is started.
	Find func() error

	installation
	// root is the real path of the package.
	root    string
	scratch string
	// ctx ends when the engine is closed, and so does the process.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	// inUse is held by the realm that has the process.
	inUse   sync.Mutex
	process *process
}

// New returns an engine for the package at root. It must be closed.
func New(ctx context.Context, root string) *Engine {
	e := &Engine{root: root}
	e.ctx, e.cancel = context.WithCancel(ctx)
	e.Find = sync.OnceValue(e.prepare)
	return e
}

func (e *Engine) prepare() (err error) {
	if e.installation, err = find(e.ctx); err != nil {
		return err
	}
	if e.root, err = filepath.EvalSymlinks(e.root); err != nil {
		return err
	}
	if e.scratch, err = os.MkdirTemp("", "dsh-channel-guard-"); err != nil {
		return fmt.Errorf("there is no scratch folder for Node: %w", err)
	}
	return errors.Join(
		os.CopyFS(filepath.Join(e.scratch, "node"), ownFiles),
		os.CopyFS(filepath.Join(e.scratch, "driver"), driver.Files),
		os.WriteFile(filepath.Join(e.scratch, "package.json"), []byte(`{"type": "module"}`), 0o600),
		os.Mkdir(filepath.Join(e.scratch, "home"), 0o700),
	)
}

// Close ends the process and removes the scratch folder, even while a realm is in use.
func (e *Engine) Close() {
	e.cancel()
	_ = e.Find() // This waits for a search that is under way, and keeps a later one from starting.
	e.running.Wait()
	_ = os.RemoveAll(e.scratch) // It has only our own scripts.
}

// A process is js/main.js, with which Go exchanges lines of JSON.
type process struct {
	input  *json.Encoder
	output *bufio.Reader
	stop   context.CancelFunc
}

func (e *Engine) startProcess() (*process, error) {
	ctx, stop := context.WithCancel(e.ctx)
	cmd := exec.CommandContext(ctx, e.Program, append([]string{
		// The permission model denies writes, other programs, addons and the inspector. The worker is js/watchdog.js.
		e.PermissionFlag, "--allow-fs-read=*", "--allow-worker",
		"--experimental-vm-modules", "--experimental-import-meta-resolve", "--no-warnings",
		filepath.Join(e.scratch, "node", "js", "main.js"), e.root,
	}, dshFiles()...)...)
	cmd.Dir, cmd.Env = filepath.Join(e.scratch, "home"), []string{"ELECTRON_RUN_AS_NODE=1", "TZ=UTC"}
	for _, name := range []string{"HOME", "USERPROFILE", "PATH", "TMPDIR", "TEMP", "TMP"} {
		cmd.Env = append(cmd.Env, name+"="+cmd.Dir)
	}
	output, written := io.Pipe()
	cmd.Stdout = written
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = output.Close() })
	e.running.Go(func() { _ = written.CloseWithError(cmd.Wait()) })
	return &process{json.NewEncoder(input), bufio.NewReader(output), stop}, nil
}

// A Program is a driver.Program.
type Program struct {
	engine *Engine
	pkg    *source.Package
	added  driver.Added
}

// NewProgram returns the program whose files Node gets from pkg, and not from the disk.
func (e *Engine) NewProgram(pkg *source.Package, added driver.Added) *Program {
	// Node knows a file by its real path.
	byRealPath := driver.Added{}
	for file, code := range added {
		realPath, _ := filepath.EvalSymlinks(filepath.Join(e.root, file))
		relative, _ := filepath.Rel(e.root, realPath)
		byRealPath[filepath.ToSlash(relative)] = code
	}
	return &Program{e, pkg, byRealPath}
}

// Start waits until no other realm is open.
func (p *Program) Start(string) (driver.Realm, error) {
	p.engine.inUse.Lock()
	return realm{p}, nil
}

type realm struct{ *Program }

func (r realm) Close() { r.engine.inUse.Unlock() }

// A message is what js/main.js sends. One of its fields is set.
type message struct {
	// Read asks for a file of the package.
	Read   string
	Answer string
	// Damaged is why a file that was read cannot be parsed or linked.
	Damaged *struct{ File, Problem string }
	// Lacks names a dependency that was used and cannot be loaded.
	Lacks string
	// Exceeded is "time" or "memory".
	Exceeded string
}

// messageMark begins each message, and tells it from anything that the package prints.
const messageMark = "\x1e"

func (r realm) Call(handler, argument string) (answer string, err error) {
	e := r.engine
	if e.process == nil {
		if e.process, err = e.startProcess(); err != nil {
			return "", fmt.Errorf("%w: Node did not start: %w", driver.ErrCannotTell, err)
		}
	}
	got, err := e.process.exchange(map[string]string{"handler": handler, "argument": argument})
	for err == nil && got.Read != "" {
		got, err = e.process.exchange(r.file(got.Read))
	}
	if err != nil || got.Exceeded != "" {
		e.process.stop()
		e.process = nil
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%w: Node stopped early (%w)", driver.ErrCannotTell, err)
	case got.Exceeded == "time":
		return "", driver.ErrTimeLimit
	case got.Exceeded != "":
		return "", fmt.Errorf("%w: it went past Node's %s limit", driver.ErrCannotTell, got.Exceeded)
	case got.Lacks != "":
		return "", fmt.Errorf("%w: it needs %s", driver.ErrCannotTell, got.Lacks)
	case got.Damaged != nil:
		if _, err := r.pkg.Text(got.Damaged.File); err != nil {
			return "", err
		}
		return "", &source.FileError{File: got.Damaged.File, Err: errors.New(got.Damaged.Problem)}
	}
	return got.Answer, nil
}

// file is the reply to a Read. It has no text for a file that Node is to load by itself, such as JSON or CommonJS.
func (r realm) file(name string) map[string]any {
	text, err := r.pkg.Text(name)
	if err != nil {
		return map[string]any{"isUnreadable": true}
	}
	if strings.HasSuffix(name, ".json") {
		return map[string]any{}
	}
	outline, err := r.pkg.Outline(name)
	switch {
	case err != nil:
		return map[string]any{"text": r.added.To(name, text)}
	case !outline.IsModule:
		return map[string]any{}
	case outline.Lowered != "":
		// The Node on PATH may be older than the one that runs DSH.
		text = []byte(outline.Lowered)
	}
	return map[string]any{"text": r.added.To(name, text), "importedNames": outline.ImportedNames}
}

func (p *process) exchange(sent any) (got message, err error) {
	_ = p.input.Encode(sent) // If the process has ended, its output says why.
	for {
		line, err := p.output.ReadString('\n')
		if err != nil {
			return got, err
		}
		if _, text, isMessage := strings.Cut(line, messageMark); isMessage {
			err = json.Unmarshal([]byte(text), &got)
			return got, err
		}
	}
}
