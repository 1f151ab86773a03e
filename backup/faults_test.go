package backup

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
)

var operations = map[string]func(*Store) error{
	"apply": func(s *Store) error {
		_, err := s.patch("2")
		return err
	},
	"restore": func(s *Store) error {
		_, err := s.Restore(Request{})
		return err
	},
}

// With FAULT_AT set, the test binary runs one operation under the lock. At that step it says so,
// and waits to be killed. It does not exit by itself, because under Wine an exit can hang for ever
// while other threads are in system calls.
func TestMain(m *testing.M) {
	if at, err := strconv.Atoi(os.Getenv("FAULT_AT")); err == nil {
		failSteps(at, at, func() error {
			_, err := os.Stdout.WriteString("at the step")
			time.Sleep(time.Hour)
			return err
		})
		s := storeIn(os.Args[2])
		if _, err := s.Lock(); err != nil || operations[os.Args[1]](s) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// failSteps makes a range of steps fail, and returns a function that ends that and says if any did.
func failSteps(first, last int, fail func() error) func() bool {
	var count atomic.Int64
	was := beforeOperation
	beforeOperation = func(string, string) error {
		if n := int(count.Add(1)); n >= first && n <= last {
			return fail()
		}
		return nil
	}
	return func() bool {
		beforeOperation = was
		return int(count.Load()) >= first
	}
}

// eachStep calls run with every step of each operation, over no patch and over an older one,
// until run says that there was no such step. Then it checks that the next run recovers.
func eachStep(t *testing.T, run func(t *testing.T, s *Store, operation string, at int) (reached bool)) {
	for _, name := range []string{"apply", "apply 1", "restore 1", "restore 1 2"} {
		t.Run(name, func(t *testing.T) {
			words := strings.Fields(name)
			at := 1
			for ; ; at++ {
				s := newStore(t)
				original := s.contents()
				for _, release := range words[1:] {
					s.mustPatch(t, release)
				}
				if !run(t, s, words[0], at) {
					break
				}
				for file, content := range s.contents() {
					if rest, ok := strings.CutPrefix(content, original[file]); !ok || (rest != "" && rest != blockMark+"1" && rest != blockMark+"2") {
						t.Fatalf("step %d: %s is %q", at, file, content)
					}
				}
				recoverFrom(t, s, name, at, original)
			}
			if at < 20 {
				t.Errorf("only %d steps", at)
			}
		})
	}
}

// recoverFrom takes the three ways on in turn: restore, the watcher, and apply.
func recoverFrom(t *testing.T, s *Store, name string, at int, original map[string]string) {
	unlock, err := s.Lock()
	standin.Must(t, err)
	defer unlock()
	switch {
	case at%3 == 0:
	case at%3 == 1 && s.Held():
		standin.Must(t, errors.Join(s.Recover(), s.FinishRestore()))
		if !maps.Equal(s.contents(), original) {
			t.Fatalf("step %d: the watcher left %q", at, s.contents())
		}
	default:
		if receipt := s.mustPatch(t, "2"); name == "apply" && receipt != "" {
			s.mustRestore(t, Request{Receipt: receipt}, original)
		}
	}
	s.mustRestore(t, Request{}, original)
	s.noTempFiles(t)
}

func TestKilledAtEveryStep(t *testing.T) {
	eachStep(t, func(t *testing.T, s *Store, operation string, at int) bool {
		child := exec.Command(os.Args[0], operation, filepath.Dir(s.Root))
		child.Env = append(os.Environ(), "FAULT_AT="+strconv.Itoa(at), "GORACE=atexit_sleep_ms=0")
		stdout, err := child.StdoutPipe()
		standin.Must(t, errors.Join(err, child.Start()))
		if said, _ := stdout.Read(make([]byte, 1)); said == 0 {
			standin.Must(t, child.Wait())
			return false
		}
		standin.Must(t, child.Process.Kill())
		_ = child.Wait() // Its error is the kill.
		return true
	})
}

func TestEveryStepFailsInTurn(t *testing.T) {
	eachStep(t, func(t *testing.T, s *Store, operation string, at int) bool {
		before := s.contents()
		stop := failSteps(at, at, func() error { return syscall.ENOSPC })
		err := operations[operation](s)
		if !stop() {
			return false
		}
		if !errors.Is(err, syscall.ENOSPC) || !maps.Equal(s.contents(), before) || s.Held() {
			t.Fatalf("step %d: error %v; held %v; files %q", at, err, s.Held(), s.contents())
		}
		s.noTempFiles(t)
		return true
	})
}

// A disk that turns read-only cannot take an undo either.
func TestEveryStepFailsFromThenOn(t *testing.T) {
	eachStep(t, func(t *testing.T, s *Store, operation string, at int) bool {
		stop := failSteps(at, 1<<30, func() error { return syscall.EROFS })
		err := operations[operation](s)
		reached := stop()
		if reached != errors.Is(err, syscall.EROFS) {
			t.Fatalf("step %d: error %v", at, err)
		}
		return reached
	})
}
