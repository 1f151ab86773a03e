package prover

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"

	"github.com/dsh-channel-guard/dsh-channel-guard/internal/disk"
	"github.com/dsh-channel-guard/dsh-channel-guard/patch"
)

// A snapshot reads each file of the package once, so that the whole proof is of one state of it.
type snapshot struct {
	root string
	// reads maps each file that was asked for to a function that gives its reading.
	reads sync.Map
}

// A reading is the outcome of reading one file.
type reading struct {
	// realName is the file's slash-separated path in the package, with links followed.
	realName string
	data     []byte
	err      error
	input    Input
}

// proofOf has judge give its verdict on a snapshot of the package, and works out what that calls for.
func proofOf(root string, judge func(patch.Reader) patch.Verdict) *Proof {
	// Every JavaScript file is looked at, since a patch block may be in one that the proof no longer reaches.
	patchedFiles := make(chan []string, 1)
	go func() {
		patchedFiles <- slices.DeleteFunc(disk.PackageScripts(root), func(relative string) bool {
			file, err := disk.Read(filepath.Join(root, relative))
			return err != nil || !patch.HasBlock(file.Data)
		})
	}()
	files := &snapshot{root: root}
	proof := &Proof{Verdict: judge(files.read)}
	if proof.Failure == "" {
		files.complete(proof, <-patchedFiles)
	}
	return proof
}

func newInput(file *disk.File, err error) Input {
	if err != nil {
		return Input{Error: err.Error(), Missing: errors.Is(err, fs.ErrNotExist)}
	}
	return Input{Hash: disk.Hash(file.Data), Stamp: file.Stamp}
}

func (s *snapshot) read(relative string) ([]byte, error) {
	result := s.reading(relative)
	return result.data, result.err
}

func (s *snapshot) reading(relative string) reading {
	read, _ := s.reads.LoadOrStore(relative, sync.OnceValue(func() reading {
		file, err := disk.ReadInside(s.root, relative)
		if err != nil {
			return reading{err: err, input: newInput(nil, err)}
		}
		realName, _ := filepath.Rel(s.root, file.Path) // ReadInside has seen that it is inside.
		return reading{realName: filepath.ToSlash(realName), data: file.Data, input: newInput(file, nil)}
	}))
	return read.(func() reading)()
}

// readings yields every file that has been asked for.
func (s *snapshot) readings(yield func(string, reading) bool) {
	s.reads.Range(func(relative, _ any) bool { return yield(relative.(string), s.reading(relative.(string))) })
}

// complete fills in the rest of a proof that has its verdict. patchedFiles are those with a patch block now.
func (s *snapshot) complete(proof *Proof, patchedFiles []string) {
	proof.Sources = map[string]string{}
	for relative, file := range s.readings {
		switch {
		case !disk.IsPackageScript(relative):
		case file.err == nil:
			proof.Sources[relative] = SourceHash(file.data)
		case slices.Contains(proof.DamagedFiles, relative):
			proof.Damaged, proof.Incomplete = true, proof.Incomplete || file.input.Missing
		}
	}
	if err := s.planEdits(proof, patchedFiles); err != nil {
		proof.Verdict, proof.Edits = refused(proof.Verdict, err), nil
	}
	for _, relative := range UsualFiles {
		s.reading(relative)
	}
	proof.Inputs = map[string]Input{}
	for relative, file := range s.readings {
		proof.Inputs[relative] = file.input
	}
}

// SourceHash identifies a module's own code: the SHA-256 of its text as Node decodes it, without patch blocks.
func SourceHash(data []byte) string {
	text, _ := unicode.UTF8BOM.NewDecoder().Bytes(patch.Cut(data)) // What is not UTF-8 is replaced, so this never fails.
	return disk.Hash(text)
}

// planEdits compares each file with what it should be: its content without our patch blocks, plus
// the proven one or none. New patch blocks are written before stale ones are taken out.
func (s *snapshot) planEdits(proof *Proof, patchedFiles []string) error {
	var files []string
	for _, block := range proof.Blocks {
		files = append(files, block.File)
	}
	// What a damaged package needs cannot be known, so it keeps the patch blocks that it has.
	if !proof.Damaged {
		for _, patched := range patchedFiles {
			// An import may reach a file through a link, or in another letter case.
			isSame := func(block patch.Block) bool {
				return disk.SameFile(filepath.Join(s.root, block.File), filepath.Join(s.root, patched))
			}
			if !slices.ContainsFunc(proof.Blocks, isSame) {
				files = append(files, patched)
			}
		}
	}
	reachedAs := map[string]string{}
	for _, relative := range files {
		current := s.reading(relative)
		if current.err != nil {
			return current.err
		}
		if other, isTaken := reachedAs[current.realName]; isTaken {
			return fmt.Errorf("%s and %s are one file, which cannot have a patch for each name", other, relative)
		}
		reachedAs[current.realName] = relative
		switch wanted := patch.WithBlock(current.data, proof.BlockFor(relative)); {
		case !disk.IsPackageScript(relative) || !disk.IsPackageScript(current.realName):
			return fmt.Errorf("%s needs the patch, but is not one of the package's own JavaScript files", relative)
		case len(wanted) > disk.MaxSize:
			return fmt.Errorf("%s would be %w with the patch", relative, disk.ErrTooLarge)
		case !bytes.Equal(wanted, current.data):
			proof.Edits = append(proof.Edits, Edit{File: relative, AfterHash: disk.Hash(wanted)})
		}
	}
	return nil
}

// refused is the verdict on a package whose patch was proven but cannot be written.
func refused(proven patch.Verdict, cause error) patch.Verdict {
	verdict := patch.Verdict{Problem: cause.Error(), Findings: proven.Findings}
	for i, finding := range verdict.Findings {
		if finding.State == patch.NeedsPatch {
			finding.State, finding.Reason, finding.Detail = patch.Unsupported, patch.CannotRun, cause.Error()
			verdict.Findings[i] = finding
		}
	}
	return verdict
}
