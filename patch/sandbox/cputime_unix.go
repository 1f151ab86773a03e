//go:build unix

package sandbox

import (
	"syscall"
	"time"
)

// cpuTime returns the processor time that this process has used.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on invalid arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
