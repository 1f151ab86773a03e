// Fake is a sidecar that misbehaves to order. It appends each start to FAKE_DIR/starts, then follows the lines of
// FAKE_DIR/COMMAND: "out TEXT", "err TEXT", "exit CODE", "await FILE", "touch FILE", and "stdin", which answers pings
// and scans until stdin ends. A scan is answered with the last line of output, which must be a JSON object.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func main() {
	in := func(name string) string { return filepath.Join(os.Getenv("FAKE_DIR"), name) }
	starts, _ := os.OpenFile(in("starts"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	_ = json.NewEncoder(starts).Encode(map[string]any{
		"pid": os.Getpid(), "args": os.Args[1:], "home": os.Getenv("DSH_HOME"), "profile": os.Getenv("DSH_PROFILE_DIR"),
		"node": os.Getenv("DSH_CHANNEL_GUARD_NODE"),
	})
	script, _ := os.ReadFile(in(os.Args[1]))
	lastOutput := ""
	for _, line := range strings.Split(string(script), "\n") {
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "out":
			fmt.Println(rest)
			lastOutput = rest
		case "err":
			fmt.Fprintln(os.Stderr, rest)
		case "exit":
			code, _ := strconv.Atoi(rest)
			os.Exit(code)
		case "stdin":
			answerRequests(lastOutput, in("asked-to-identify"))
		case "touch":
			_ = os.WriteFile(in(rest), nil, 0o600)
		case "await":
			for _, err := os.Stat(in(rest)); os.IsNotExist(err); _, err = os.Stat(in(rest)) {
				if _, err := os.Stat(in(".")); err != nil {
					return // The test is over.
				}
				time.Sleep(5 * time.Millisecond)
			}
		}
	}
}

// answerRequests only leaves a mark when it is asked to identify.
func answerRequests(lastOutput, mark string) {
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		switch requests.Text() {
		case `{"type":"ping"}`:
			fmt.Println(`{"type":"pong"}`)
		case `{"type":"scan"}`:
			fmt.Println(strings.Replace(lastOutput, "{", `{"scanned":true,`, 1))
		default:
			if strings.HasPrefix(requests.Text(), `{"type":"identify"`) {
				_ = os.WriteFile(mark, nil, 0o600)
			}
		}
	}
}
