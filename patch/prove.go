package patch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// A trial is the package with one plan's blocks appended.
type trial struct {
	files   map[string][]byte
	sandbox *sandbox
	err     error
}

type proof struct {
	read     Reader
	attempts []*attempt
	// base is the three files without outdated blocks.
	base map[string][]byte
	// doing is the progress of the trial that the proof is waiting for.
	doing atomic.Pointer[progress]
}

// Prove runs the package's own code on the probes, as it is and then with the blocks that it needs.
// read must be safe for concurrent use. When ctx ends first, the verdict gives its cause and the
// code is left running, so the caller should be a process that is about to exit.
func Prove(ctx context.Context, read Reader) Verdict {
	p := &proof{read: read, base: map[string][]byte{}}
	p.follow(newProgress())
	done := make(chan Verdict, 1)
	go func() { done <- p.run() }()
	select {
	case verdict := <-done:
		return verdict
	case <-ctx.Done():
		return Unproven(fmt.Sprintf("%s: %v", p.doing.Load(), context.Cause(ctx)))
	}
}

func (p *proof) run() Verdict {
	current := map[string][]byte{}
	for _, file := range Files {
		source, err := p.read(file)
		if err != nil {
			return Unproven(err.Error())
		}
		current[file], p.base[file] = source, cutOutdated(source)
	}
	likely := plan{}
	for _, f := range fixes {
		p.attempts = append(p.attempts, &attempt{fix: f, suite: f.suite()})
		likely[f] = f.wrappers[0]
	}
	// A fresh upgrade needs every fix, so that plan is tried while the package is probed as it is.
	ahead, aheadDoing := make(chan *trial, 1), newProgress()
	go func() { ahead <- p.rehearse(p.try(likely, aheadDoing)) }()

	before := p.try(plan{}, p.follow(newProgress()))
	if before.err != nil {
		return Unproven(before.err.Error())
	}
	for _, a := range p.attempts {
		a.examine(before.sandbox)
	}
	after := before
	for len(p.plan()) > 0 {
		if ahead != nil && maps.Equal(p.plan(), likely) {
			p.follow(aheadDoing)
			after, ahead = <-ahead, nil
		} else {
			after = p.try(p.plan(), p.follow(newProgress()))
		}
		if p.judge(before, after) {
			break
		}
		after = before
	}
	return newVerdict(p.attempts, current, after.files)
}

func (p *proof) plan() plan {
	chosen := plan{}
	for _, a := range p.attempts {
		if len(a.candidates) > 0 && a.candidates[0] != "" {
			chosen[a.fix] = a.candidates[0]
		}
	}
	return chosen
}

func (p *proof) try(chosen plan, doing *progress) *trial {
	t := &trial{files: map[string][]byte{}}
	for _, file := range Files {
		block, err := chosen.block(file)
		t.files[file], t.err = slices.Concat(p.base[file], block), errors.Join(t.err, err)
	}
	if t.err != nil {
		return t
	}
	t.sandbox, t.err = load(func(name string) ([]byte, error) {
		if file, bare := strings.CutSuffix(name, bareSuffix); bare {
			return p.base[file], nil
		}
		if source, ok := t.files[name]; ok {
			return source, nil
		}
		return p.read(name)
	}, doing)
	return t
}

// rehearse runs every probe, so that judging the trial finds its outcomes ready.
func (p *proof) rehearse(t *trial) *trial {
	if t.err == nil {
		for _, a := range p.attempts {
			for _, probe := range slices.Concat(a.faults, a.controls) {
				t.sandbox.run(a.fix, "", probe)
			}
		}
	}
	return t
}

// judge reports whether the trial proves the plan. If not, it moves the fixes to blame on to their next candidates.
func (p *proof) judge(before, after *trial) bool {
	if after.err != nil {
		p.blameLoad(after.err)
		return false
	}
	proven, coreProven := true, true
	for _, a := range p.attempts {
		// Kimi's request is built by the chat builder, so it is judged once that has settled.
		if len(a.candidates) == 0 || (a.fix == kimiFix && !coreProven) {
			continue
		}
		if a.fix == kimiFix && a.candidates[0] != "" && a.firstFault(after.sandbox, bareSuffix) == nil {
			// The builder's block is all that this file was missing.
			a.candidates, after.files[a.file] = slices.Insert(a.candidates, 0, ""), p.base[a.file]
		} else if err := a.check(before.sandbox, after.sandbox); err != nil {
			a.reject(err)
			proven, coreProven = false, coreProven && !a.core
		}
	}
	return proven
}

// blameLoad finds the wrappers with which the package does not even load, such as one around a constant.
func (p *proof) blameLoad(err error) {
	chosen, blamed := p.plan(), false
	for _, a := range p.attempts {
		if chosen[a.fix] == "" {
			continue
		}
		if alone := p.try(plan{a.fix: chosen[a.fix]}, p.follow(newProgress())); alone.err != nil {
			a.reject(fmt.Errorf("%s: %s cannot be wrapped: %w", a.file, a.export, alone.err))
			blamed = true
		}
	}
	for _, a := range p.attempts {
		if !blamed && chosen[a.fix] != "" {
			a.reject(err)
		}
	}
}

func (p *proof) follow(doing *progress) *progress {
	p.doing.Store(doing)
	return doing
}
