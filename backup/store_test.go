package backup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dsh-channel-guard/dsh-channel-guard/dev/standin"
	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
)

var scripts = []string{"lib/wire.js", "lib/vendors/kimi.js", "lib/messages.js"}

const blockMark = "\n<block"

func storeIn(dir string) *Store {
	state := filepath.Join(dir, "state")
	return &Store{
		Package: "p", Root: filepath.Join(dir, "包 dir"), Version: "1", StateDirs: []string{state}, BackupDirs: []string{state},
		HasBlock: func(data []byte) bool { return bytes.Contains(data, []byte(blockMark)) },
		Cut:      func(data []byte) []byte { return bytes.SplitN(data, []byte(blockMark), 2)[0] },
	}
}

func newStore(t *testing.T) *Store {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	standin.Must(t, err)
	s := storeIn(dir)
	for _, file := range scripts {
		standin.Write(t, "original \xff "+file, s.Root, file)
	}
	return s
}

func (s *Store) readable() files {
	all, _ := s.readScripts()
	return all
}

// apply writes new content to some of scripts, in their order.
func (s *Store) apply(patched map[string][]byte) (string, error) {
	var edits []Edit
	current := s.readable()
	for _, file := range scripts {
		if data, ok := patched[file]; ok {
			edits = append(edits, Edit{Relative: file, Old: current[file], Data: data})
		}
	}
	return s.Apply(edits, true, nil)
}

// applyAsRival leaves a run as dsh-kimi-channel-guard does: with no prefix, and no guard in its receipt.
func (s *Store) applyAsRival(t *testing.T, patched map[string][]byte) string {
	t.Helper()
	receipt, err := s.apply(patched)
	standin.Must(t, err)
	standin.Write(t, strings.Replace(standin.Read(t, receipt), `"guard"`, `"other"`, 1), receipt)
	run := filepath.Join(receipt, "..", "..", "4f0c")
	standin.Must(t, os.Rename(filepath.Dir(receipt), run))
	return filepath.Join(run, receiptName)
}

func (s *Store) contents() map[string]string {
	contents := map[string]string{}
	for relative, file := range s.readable() {
		contents[relative] = string(file.Data)
	}
	return contents
}

// patch does what an apply does, with a release's block in place of any other.
func (s *Store) patch(release string) (string, error) {
	if err := errors.Join(s.Recover(), s.LiftHold()); err != nil {
		return "", err
	}
	patched := map[string][]byte{}
	for relative, content := range s.contents() {
		if block := blockMark + release; !strings.HasSuffix(content, block) {
			patched[relative] = append(s.Cut([]byte(content)), block...)
		}
	}
	if len(patched) == 0 {
		return "", nil
	}
	return s.apply(patched)
}

func (s *Store) mustPatch(t *testing.T, release string) string {
	t.Helper()
	receipt, err := s.patch(release)
	standin.Must(t, err)
	return receipt
}

func (s *Store) mustRestore(t *testing.T, request Request, want map[string]string) {
	t.Helper()
	standin.Must(t, s.Recover())
	_, err := s.Restore(request)
	standin.Must(t, err)
	if got := s.contents(); !maps.Equal(got, want) || !s.Held() {
		t.Fatalf("restored to %q, want %q; held %v", got, want, s.Held())
	}
}

func (s *Store) noTempFiles(t *testing.T) {
	t.Helper()
	standin.Must(t, filepath.WalkDir(filepath.Dir(s.Root), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".tmp") {
			t.Errorf("%s stays", path)
		}
		return err
	}))
}

// The seed is rapid's: a failure prints the one that repeats it.
func TestApplyThenRestoreIsTheIdentity(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := newStore(t)
		patched := map[string][]byte{}
		for i, file := range scripts {
			content := rapid.SliceOf(rapid.Byte()).Draw(r, "content")
			standin.Write(t, string(content), s.Root, file)
			standin.Must(t, os.Chmod(filepath.Join(s.Root, file), 0o600|fs.FileMode(rapid.IntRange(0, 0o777).Draw(r, "mode"))))
			if i == 0 || rapid.Bool().Draw(r, "patched") {
				patched[file] = append(content, blockMark...)
			}
		}
		before := s.readable()
		receipt, err := s.apply(patched)
		standin.Must(t, err)
		_, err = s.Restore(rapid.SampledFrom([]Request{{}, {Receipt: receipt}, {Cut: true}}).Draw(r, "request"))
		standin.Must(t, err)
		for relative, after := range s.readable() {
			if !bytes.Equal(after.Data, before[relative].Data) || after.Mode != before[relative].Mode {
				r.Fatalf("%s is %q %v, was %q %v", relative, after.Data, after.Mode, before[relative].Data, before[relative].Mode)
			}
		}
	})
}

func TestRestoreGoesBackThroughANewerRelease(t *testing.T) {
	s := newStore(t)
	original := s.contents()
	s.mustPatch(t, "1")
	first := s.contents()
	s.mustRestore(t, Request{Receipt: s.mustPatch(t, "2")}, first)
	s.mustPatch(t, "2")
	s.mustRestore(t, Request{}, original)
	s.mustRestore(t, Request{}, original)
}

func TestAnInterruptedRestoreIsFinishedAndNoMore(t *testing.T) {
	for _, finish := range []func(*Store) error{(*Store).FinishRestore, operations["restore"]} {
		s := newStore(t)
		s.applyAsRival(t, map[string][]byte{scripts[0]: []byte("rival's")})
		want, receipt, was := s.contents(), s.mustPatch(t, "1"), beforeOperation
		beforeOperation = func(operation, path string) error {
			if operation == "rename" && path == receipt {
				beforeOperation = func(string, string) error { return os.ErrClosed }
				return os.ErrClosed
			}
			return nil
		}
		_, err := s.Restore(Request{})
		if beforeOperation = was; err == nil {
			t.Fatal("the restore was not interrupted")
		}
		if err := finish(s); err != nil || !maps.Equal(s.contents(), want) || s.unfinishedRestore() != nil {
			t.Errorf("error %v; files %q", err, s.contents())
		}
	}
}

func TestOnlyANamedReceiptMustFit(t *testing.T) {
	edit := func(t *testing.T, path, old, replacement string) {
		standin.Write(t, strings.Replace(standin.Read(t, path), old, replacement, 1), path)
	}
	for want, spoil := range map[string]func(t *testing.T, s *Store, receipt string){
		"lib/wire.js was upgraded or edited": func(t *testing.T, s *Store, _ string) { standin.Write(t, "upgraded", s.Root, scripts[0]) },
		"kimi.js was upgraded or edited": func(t *testing.T, s *Store, _ string) {
			edit(t, filepath.Join(s.Root, scripts[1]), "original", "edited")
		},
		"was altered":                    func(t *testing.T, _ *Store, receipt string) { standin.Write(t, "x", receipt, "..", "0.original") },
		"not valid JSON":                 func(t *testing.T, _ *Store, receipt string) { standin.Write(t, "", receipt) },
		`"../x.js", which is not a file`: func(t *testing.T, _ *Store, receipt string) { edit(t, receipt, "lib/wire.js", "../x.js") },
		`"package.json", which is not a`: func(t *testing.T, _ *Store, receipt string) { edit(t, receipt, "lib/wire.js", "package.json") },
		"not N.original":                 func(t *testing.T, _ *Store, receipt string) { edit(t, receipt, "0.original", "../0.original") },
		"its format is 2":                func(t *testing.T, _ *Store, receipt string) { edit(t, receipt, `"format": 1`, `"format": 2`) },
	} {
		t.Run(want, func(t *testing.T) {
			s := newStore(t)
			receipt := s.mustPatch(t, "1")
			spoil(t, s, receipt)
			before := s.contents()
			if _, err := s.Restore(Request{Receipt: receipt}); err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(s.contents(), before) || s.Held() {
				t.Errorf("error %v; held %v; files %q", err, s.Held(), s.contents())
			}
			for file, content := range before {
				before[file] = string(s.Cut([]byte(content)))
			}
			s.mustRestore(t, Request{}, before)
		})
	}
}

func TestARestoreThatCannotBeFinishedDoesNotBlockTheNext(t *testing.T) {
	s := newStore(t)
	original := s.contents()
	s.mustPatch(t, "1")
	standin.Write(t, string(encode(hold{Format: 1, Restoring: &Request{Receipt: filepath.Join(s.Root, "gone")}})), s.holdPath(s.StateDirs[0]))
	s.mustRestore(t, Request{}, original)
}

func TestARestoreKilledUnderTheRivalsApplyIsFinished(t *testing.T) {
	s := newStore(t)
	original := s.contents()
	s.mustPatch(t, "1")
	edited := map[string][]byte{}
	for file, content := range s.contents() {
		edited[file] = []byte("rival's " + content)
	}
	s.applyAsRival(t, edited)
	standin.Write(t, original[scripts[2]], s.Root, scripts[2])
	s.mustRestore(t, Request{OursOnly: true}, original)
}

func TestTheRivalsLaterApplyIsUndoneEvenInAFileWithoutOurPatch(t *testing.T) {
	s := newStore(t)
	original := s.contents()
	_, err := s.apply(map[string][]byte{scripts[0]: []byte(original[scripts[0]] + blockMark)})
	standin.Must(t, err)
	s.applyAsRival(t, map[string][]byte{scripts[1]: []byte("rival's")})
	s.mustRestore(t, Request{}, original)
}

func TestTheRivalsApplyThatNoLongerFitsIsLeftAndReported(t *testing.T) {
	s := newStore(t)
	s.applyAsRival(t, map[string][]byte{scripts[0]: []byte("rival's"), scripts[1]: []byte("rival's")})
	standin.Write(t, "the user's", s.Root, scripts[0])
	before := s.contents()
	if done, err := s.Restore(Request{}); err != nil || len(done.Skipped) != 1 || !maps.Equal(s.contents(), before) || !s.Held() {
		t.Errorf("restore gives %+v, %v", done, err)
	}
}

func TestRestoreWithoutBackups(t *testing.T) {
	for _, gone := range []string{"1.original", "receipt.json", "."} {
		s := newStore(t)
		original := s.contents()
		standin.Must(t, os.RemoveAll(filepath.Join(s.mustPatch(t, "1"), "..", gone)))
		s.mustRestore(t, Request{}, original)
	}
}

func TestAPatchBlockIsCutFromAnyScriptAndACopyIsKept(t *testing.T) {
	s := newStore(t)
	own, foreign := []string{"index.js", "a/index.js", "a/b/c.mjs"}, []string{"notes.md", "node_modules/x/index.js"}
	for _, file := range slices.Concat(own, foreign) {
		standin.Write(t, file+blockMark+" edited by hand", s.Root, file)
	}
	if done, err := s.Restore(Request{}); err != nil || done.CopyDir != s.cutDir() || len(done.Files) != len(own) {
		t.Fatalf("restore gives %+v, %v", done, err)
	}
	for _, file := range own {
		edited := file + blockMark + " edited by hand"
		got, copied := standin.Read(t, s.Root, file), standin.Read(t, s.cutDir(), file+"."+disk.Hash([]byte(edited))[:12]+".patched")
		if got != file || copied != edited {
			t.Errorf("%s is %q, and its copy %q", file, got, copied)
		}
	}
	for _, file := range foreign {
		if !s.HasBlock([]byte(standin.Read(t, s.Root, file))) {
			t.Errorf("%s was changed", file)
		}
	}
}

func TestOneRestoreUndoesTheRivalsApplyBetweenTwoOfOurs(t *testing.T) {
	s := newStore(t)
	original := s.contents()
	s.mustPatch(t, "1")
	s.applyAsRival(t, map[string][]byte{scripts[0]: []byte("rival's " + s.contents()[scripts[0]])})
	s.mustPatch(t, "2")
	s.mustRestore(t, Request{}, original)
}

func TestOnlyWhatIsOursIsEverDeleted(t *testing.T) {
	s := newStore(t)
	run := filepath.Dir(s.mustPatch(t, "first"))
	killed := filepath.Join(run, "..", "run-20270102-143811-CQNK5X")
	standin.Write(t, "ours", killed, "0.original")
	users := []string{
		filepath.Join(run, "..", "run-notes", "0.original"), filepath.Join(run, "notes.txt"), filepath.Join(killed, "more", "notes.txt"),
		filepath.Join(s.Root, ".wire.js.channel-guard-mine.tmp"),
	}
	for _, path := range users {
		standin.Write(t, "mine", path)
	}
	standin.Must(t, os.CopyFS(run+" copy", os.DirFS(run)))
	for i := range keptRuns + 1 {
		s.mustPatch(t, fmt.Sprint(i))
	}
	for _, path := range append(users, filepath.Join(run+" copy", "0.original")) {
		standin.Read(t, path)
	}
	for _, dir := range []string{run, killed} {
		if left := disk.List(dir); len(left) != 1 {
			t.Errorf("%s has %v", dir, left)
		}
	}
}

func TestPruningKeepsTheNewestRunsAndTheRivals(t *testing.T) {
	s := newStore(t)
	rivals := s.applyAsRival(t, map[string][]byte{scripts[1]: []byte("rival's")})
	var ours []string
	var want map[string]string
	for i := range keptRuns + 3 {
		standin.Write(t, strings.Repeat("upgrade", i), s.Root, scripts[0])
		if i == 0 {
			want = s.contents()
		}
		want[scripts[0]] = strings.Repeat("upgrade", i)
		ours = append(ours, s.mustPatch(t, "1"))
	}
	var kept []string
	for _, receipt := range slices.Backward(s.receipts()) {
		kept = append(kept, receipt.file.Path)
	}
	if !slices.Equal(kept, append([]string{rivals}, ours[3:]...)) {
		t.Errorf("kept %q", kept)
	}
	s.mustRestore(t, Request{}, want)
}

func TestTheVersionToGoBackToOutlastsAnyNumberOfUnprotectedOnes(t *testing.T) {
	s := newStore(t)
	s.mustPatch(t, "1")
	s.Version = "2"
	s.mustPatch(t, "2")
	for i := range keptRuns + 2 {
		s.Version = fmt.Sprint(2 + i)
		_, err := s.Apply([]Edit{{Relative: scripts[0], Old: s.readable()[scripts[0]], Data: []byte(s.Version)}}, false, nil)
		standin.Must(t, err)
		if got := s.ProtectedVersions(); !slices.Equal(got, []string{"1"}) {
			t.Fatalf("after version %s: %q", s.Version, got)
		}
	}
}

func TestAnUpgradeDuringTheWriteIsNotOverwritten(t *testing.T) {
	defer func(was func(string, string) error) { beforeOperation = was }(beforeOperation)
	for at := range 7 {
		s := newStore(t)
		upgraded, renames := map[string]string{}, 0
		beforeOperation = func(operation, _ string) error {
			if operation != "rename" {
				return nil
			}
			if renames++; renames == at+1 {
				standin.Must(t, os.Rename(s.Root, s.Root+".old"))
				for _, file := range scripts {
					upgraded[file] = "upgraded"
					standin.Write(t, "upgraded", s.Root, file)
				}
			}
			return nil
		}
		if _, err := s.patch("1"); !errors.Is(err, ErrChanged) || !maps.Equal(s.contents(), upgraded) {
			t.Errorf("at rename %d: %v; files %q", at, err, s.contents())
		}
	}
}

func TestWriteOrder(t *testing.T) {
	defer func(was func(string, string) error) { beforeOperation = was }(beforeOperation)
	s := newStore(t)
	var renamed []string
	beforeOperation = func(operation, path string) error {
		if operation == "rename" {
			renamed = append(renamed, strings.Replace(filepath.Base(path), disk.Key(s.Root), "hold", 1))
		}
		return nil
	}
	original := s.contents()
	s.mustPatch(t, "1")
	s.mustRestore(t, Request{}, original)
	want := strings.Fields("0.original 1.original 2.original receipt.json wire.js kimi.js messages.js receipt.json " +
		"hold.json wire.js kimi.js messages.js receipt.json hold.json")
	if !slices.Equal(renamed, want) {
		t.Errorf("got %v", renamed)
	}
}

func FuzzReceipt(f *testing.F) {
	f.Add([]byte(`{"format":1,"root":"/p","createdAt":"2027-01-02T03:04:05.678Z","files":[{"relative":"lib/wire.js","mode":420,"backup":"0.original"}]}`))
	f.Add([]byte(`{"format":1,"root":"/p","files":[{"relative":"lib/wire.js","mode":420,"backup":"0.original\n"}]}`))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, data []byte) {
		receipt, err := parseReceipt(data)
		if err != nil {
			return
		}
		for _, e := range receipt.Files {
			if !filepath.IsLocal(e.Relative) || filepath.Base(e.Backup) != e.Backup {
				t.Fatalf("accepted %+v", e)
			}
		}
		receipt.file = ownFile("receipt.json", data)
		if _, err := parseReceipt(receipt.withState(restored).new.Data); err != nil {
			t.Fatalf("it does not survive a change of state: %v", err)
		}
	})
}
