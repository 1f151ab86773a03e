package patch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
)

// A trial is the package with one plan's blocks appended, probed in a sandbox for each fix.
type trial struct {
	files     map[string][]byte
	blocks    []Block
	sandboxes []*sandbox
	err       error
}

type proof struct {
	read     Reader
	attempts []*attempt
	// base is the three files without outdated blocks.
	base  map[string][]byte
	doing activity
}

// Prove runs the package's own code on the probes, as it is and then with the blocks that it needs.
// read must be safe for concurrent use. Package code may still be running when Prove returns, as it
// is when ctx ends first, so the caller should be a process that is about to exit.
func Prove(ctx context.Context, read Reader) Verdict {
	p := &proof{read: read, base: map[string][]byte{}}
	done := make(chan Verdict, 1)
	go func() { done <- p.run() }()
	select {
	case verdict := <-done:
		return verdict
	case <-ctx.Done():
		return Unproven(fmt.Sprintf("%s: %v", p.doing.longest(), context.Cause(ctx)))
	}
}

func (p *proof) run() Verdict {
	current := map[string][]byte{}
	for _, file := range Files {
		source, err := p.read(file)
		if err != nil {
			return Unproven(err.Error())
		}
		current[file], p.base[file] = source, Cut(source)
	}
	likely := plan{}
	for _, f := range fixes {
		p.attempts = append(p.attempts, &attempt{fix: f, suite: f.suite()})
		likely[f] = f.wrappers[0]
	}
	// A fresh upgrade needs every fix, so that plan is tried while the package is probed as it is.
	ahead := make(chan *trial, 1)
	go func() { ahead <- p.try(likely) }()

	before := p.try(plan{})
	if before.err != nil {
		return Unproven(before.err.Error())
	}
	for i, a := range p.attempts {
		a.examine(before.sandboxes[i], p.base[a.file])
	}
	for chosen := p.plan(); len(chosen) > 0; chosen = p.plan() {
		var after *trial
		if ahead != nil && maps.Equal(chosen, likely) {
			after, ahead = <-ahead, nil
		} else {
			after = p.try(chosen)
		}
		if p.judge(before, after) {
			return newVerdict(p.attempts, current, after.blocks)
		}
	}
	return newVerdict(p.attempts, current, nil)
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

// try runs the probes on the very bytes that the plan would write. Their outcomes are judged later.
func (p *proof) try(chosen plan) *trial {
	t := &trial{files: map[string][]byte{}, sandboxes: make([]*sandbox, len(p.attempts))}
	for _, file := range WriteOrder {
		block, err := chosen.block(file)
		if err != nil {
			return &trial{err: err}
		}
		t.files[file] = WithBlock(p.base[file], block)
		if block != nil {
			t.blocks = append(t.blocks, *block)
		}
	}
	program, err := compile(func(name string) ([]byte, error) {
		if file, bare := strings.CutSuffix(name, bareSuffix); bare {
			return p.base[file], nil
		}
		if source, ok := t.files[name]; ok {
			return source, nil
		}
		return p.read(name)
	})
	if err != nil {
		return &trial{err: err}
	}
	errs := make([]error, len(p.attempts))
	var group sync.WaitGroup
	for i, a := range p.attempts {
		group.Go(func() {
			if t.sandboxes[i], errs[i] = load(program, a.fix, &p.doing); errs[i] == nil {
				a.probe(t.sandboxes[i])
			}
		})
	}
	group.Wait()
	t.err = cmp.Or(errs...)
	return t
}

// judge reports whether the trial proves the plan. If not, it moves the fixes to blame on to their next candidates.
func (p *proof) judge(before, after *trial) bool {
	if after.err != nil {
		p.blameLoad(after.err)
		return false
	}
	proven, coreProven := true, true
	for i, a := range p.attempts {
		// Kimi's request is built by the chat builder, so it is judged once that has settled.
		if len(a.candidates) == 0 || (a.fix == kimiFix && !coreProven) {
			continue
		}
		if err := a.check(before.sandboxes[i], after.sandboxes[i]); err != nil {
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
		if alone := p.try(plan{a.fix: chosen[a.fix]}); alone.err != nil {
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
