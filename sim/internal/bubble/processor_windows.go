package bubble

import (
	"time"

	"golang.org/x/sys/windows"
)

// processorTime is what the process has used so far.
func processorTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // It fails only for a bad handle.
	span := func(t windows.Filetime) time.Duration {
		return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100 * time.Nanosecond
	}
	return span(kernel) + span(user)
}
