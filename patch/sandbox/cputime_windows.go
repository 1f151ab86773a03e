package sandbox

import (
	"time"

	"golang.org/x/sys/windows"
)

// cpuTime returns the processor time that this process has used.
func cpuTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // A process may always ask about itself.
	const unit = 100 * time.Nanosecond
	return unit * (time.Duration(kernel.HighDateTime+user.HighDateTime)<<32 + time.Duration(kernel.LowDateTime) + time.Duration(user.LowDateTime))
}
