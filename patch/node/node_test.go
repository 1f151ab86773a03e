package node

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/drivertest"
	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/driver"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch/source"
)

type files = map[string]string

// A bench runs one expression after another in the same engine.
type bench struct {
	*Engine
	t *testing.T
}

func newBench(t *testing.T, contents files) bench {
	root, _ := drivertest.Package(t, contents)
	engine := New(t.Context(), root)
	t.Cleanup(engine.Close)
	standin.Must(t, engine.Find())
	return bench{engine, t}
}

func (b bench) run(before, expression string) (string, error) {
	standin.Write(b.t, drivertest.Module(before, expression), b.root, "main.js")
	pkg := source.Open(func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(b.root, file)) }, nil)
	return drivertest.Run(b.NewProgram(pkg, nil), "main.js")
}

// expect checks the value of an expression, or that its error contains want.
func (b bench) expect(before, expression, want string) {
	b.t.Helper()
	if got, err := b.run(before, expression); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
		b.t.Errorf("%s: got %s, %v; want %s", expression, got, err, want)
	}
}

func TestNothingOfTheUsersShowsOrChanges(t *testing.T) {
	t.Setenv("USERS_SECRET", "set")
	t.Setenv("NODE_OPTIONS", "--require ./gone.js")
	b := newBench(t, files{"data.txt": "as shipped"})
	const imports = "import fs, { writeFileSync } from 'node:fs'\nimport os from 'node:os'\nconst data = new URL('data.txt', import.meta.url)"
	b.expect(imports, "[process.env.USERS_SECRET, os.homedir() === process.env.HOME, fs.readdirSync(os.homedir())]", "[null,true,[]]")
	b.expect(imports, "(writeFileSync(data, 'changed'), fs.readFileSync(data, 'utf8'))", `"as shipped"`)
	b.expect(imports, "[1, 2].map(() => { const log = fs.openSync(data, 'w'); fs.writeSync(log, 'changed'); fs.closeSync(log); return 1 })", "[1,1]")
	b.expect(imports, "fs.promises.open(data, 'w')", "ERR_ACCESS_DENIED")
	b.expect(imports+"\nconst sqlite = await import('node:sqlite').catch(() => {})",
		"(sqlite && new sqlite.DatabaseSync(data.pathname + '.db').exec('create table uses(n)'), fs.existsSync(data.pathname + '.db'))", "false")
	b.expect(imports, "fs.promises.copyFile(data, os.homedir() + '/copy')", "ERR_ACCESS_DENIED")
	b.expect("import { execFileSync } from 'node:child_process'", "execFileSync(process.execPath, ['-v'])", "ERR_ACCESS_DENIED")
	b.expect("import { Worker } from 'node:worker_threads'", "new Worker('', { eval: true })", "ERR_ACCESS_DENIED")
	b.expect(imports, `(console.log('\x1e{'), process.stdout.write('a'), fs.writeSync(1, 'b\nc'))`, "3")

	b.Close()
	if _, err := os.Stat(b.scratch); err == nil || standin.Read(t, b.root, "data.txt") != "as shipped" {
		t.Error("the scratch folder is left, or the package was changed")
	}
}

func TestThereIsNoNetwork(t *testing.T) {
	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	standin.Must(t, err)
	defer func() { _ = server.Close() }()
	packets, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	standin.Must(t, err)
	defer func() { _ = packets.Close() }()

	b := newBench(t, nil)
	imports := fmt.Sprintf(`import dgram from 'node:dgram'; import { Resolver } from 'node:dns/promises'; import http from 'node:http'; import { connect } from 'node:net'
		const [tcp, udp] = [%d, %d], resolver = new Resolver()
		resolver.setServers(['127.0.0.1:' + udp])`, server.Addr().(*net.TCPAddr).Port, packets.LocalAddr().(*net.UDPAddr).Port)
	for _, use := range []string{
		"fetch('http://127.0.0.1:' + tcp).catch((error) => { throw error.cause })", "connect(tcp, '127.0.0.1')",
		"new Promise((_, fail) => http.get('http://127.0.0.1:' + tcp).on('error', fail))",
		"dgram.createSocket('udp4').send('a', udp, '127.0.0.1')", "resolver.resolve4('a.test')",
	} {
		b.expect(imports, use, "the network is not allowed")
	}
	soon := time.Now().Add(20 * time.Millisecond)
	standin.Must(t, errors.Join(server.SetDeadline(soon), packets.SetDeadline(soon.Add(20*time.Millisecond))))
	_, connectErr := server.Accept()
	if _, packetErr := packets.Read(make([]byte, 1)); connectErr == nil || packetErr == nil {
		t.Error("the server was reached")
	}
}

func TestALimitCostsOnlyItsCall(t *testing.T) {
	b := newBench(t, nil)
	if _, err := b.run("", "(() => { for (;;); })()"); !errors.Is(err, driver.ErrTimeLimit) {
		t.Errorf("an endless loop: %v", err)
	}
	b.expect("const kept = Buffer.alloc(600e6, 1); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", "kept.length", "memory limit")
	b.expect("", "new Promise(() => setInterval(() => {}, 1))", "never settles")
	b.expect("", "process.exit()", "ending a process is not allowed")
	b.expect("", "1", "1")
}

func TestEveryLoadGivesTheSameResultAndNoWaitTakesTime(t *testing.T) {
	b := newBench(t, files{"data.txt": "a"})
	const imports = `import { randomBytes, randomUUID } from 'node:crypto'; import { readFile } from 'node:fs/promises'
		import { setTimeout as sleep } from 'node:timers/promises'
		globalThis.loads = (globalThis.loads ?? 0) + 1`
	const draw = "[loads, Math.random(), randomUUID(), crypto.randomUUID(), randomBytes(4), crypto.getRandomValues(new Uint8Array(2)), new Date(), process.hrtime()]"
	first, err := b.run(imports, draw)
	standin.Must(t, err)
	b.expect(imports, draw, first)
	b.expect(imports, "sleep(36e5).then(() => performance.now())", "3600000")
	b.expect(imports, "Promise.race([sleep(1, 'late'), readFile(new URL('data.txt', import.meta.url), 'utf8')])", `"a"`)
}

func TestDependenciesAreTheRealOnes(t *testing.T) {
	dsh, _ := drivertest.Package(t, files{"node_modules/of-dsh/index.js": "exports.name = 'from DSH'"})
	t.Setenv(dshVariable, filepath.Join(dsh, "package.json"))
	b := newBench(t, files{"node_modules/beside/index.js": "exports.name = 'beside'", "old.cjs": "exports.name = 'own'", "data.json": "1", "bad.js": "export {"})
	b.expect("import { name } from 'beside'; import * as dsh from 'of-dsh'; import old from './old.cjs'; import data from './data.json' with { type: 'json' }",
		"[name, dsh.name, old.name, data]", `["beside","from DSH","own",1]`)

	const absent = "import { Absent } from 'not-installed'"
	b.expect(absent, "1", "1")
	if _, err := b.run(absent, "(async () => '' instanceof Absent)().catch(() => 1)"); !errors.Is(err, driver.ErrCannotTell) {
		t.Errorf("the use of a dependency that is not there: %v", err)
	}
	for _, file := range []string{"gone.js", "bad.js"} {
		_, err := b.run("import './"+file+"'", "1")
		if damaged, ok := errors.AsType[*source.FileError](err); !ok || damaged.File != file {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestTheHostsNodeComesBeforeThatOnPath(t *testing.T) {
	program, err := exec.LookPath("node")
	standin.Must(t, err)
	t.Setenv(programVariable, filepath.Join(t.TempDir(), "gone"))
	_, err = find(t.Context())
	standin.Must(t, err)

	t.Setenv("PATH", "")
	if _, err := find(t.Context()); !errors.Is(err, errNoNode) {
		t.Errorf("with none: %v", err)
	}
	t.Setenv(programVariable, program)
	newBench(t, nil).expect("", "1", "1")
}
