package sandbox

import (
	"slices"
	"time"
)

// startOfTime is the date in every sandbox when it starts, in seconds since 1970.
const startOfTime = 1_800_000_000

// A clock stands still while code runs and jumps to the next timer, so that a minute's timeout takes no time.
type clock struct {
	// now is in milliseconds since the sandbox started.
	now int64
	// timers is sorted by when they are due, and then by when they were set.
	timers    []timer
	lastID    int
	nextTicks []func()
}

type timer struct {
	id       int
	due      int64
	callback func()
}

func (c *clock) date() time.Time {
	return time.UnixMilli(startOfTime*1000 + c.now)
}

func (c *clock) schedule(callback func(), delay int64) (id int) {
	c.lastID++
	due := c.now + delay
	index := len(c.timers)
	for index > 0 && c.timers[index-1].due > due {
		index--
	}
	c.timers = slices.Insert(c.timers, index, timer{c.lastID, due, callback})
	return c.lastID
}

func (c *clock) cancel(id int) {
	c.timers = slices.DeleteFunc(c.timers, func(t timer) bool { return t.id == id })
}

// advance jumps to the next timer and returns its callback, or nil if there is no timer.
func (c *clock) advance() func() {
	if len(c.timers) == 0 {
		return nil
	}
	next := c.timers[0]
	c.now, c.timers = next.due, c.timers[1:]
	return next.callback
}

// nextTick takes the first callback that process.nextTick has queued, or returns nil.
func (c *clock) nextTick() func() {
	if len(c.nextTicks) == 0 {
		return nil
	}
	callback := c.nextTicks[0]
	c.nextTicks = c.nextTicks[1:]
	return callback
}
