package check

// EarlyExit warns of a process that returns, with no error, each time that it is started.
const EarlyExit Name = "early-exit"

var earlyExit = &Check{Name: EarlyExit, OnlyWarns: true, AtRest: func(v *View) (warnings []*Failure) {
	for _, l := range v.Rest.CrashLoops() {
		if l.Err == nil {
			warnings = append(warnings, &Failure{
				Check: EarlyExit, Cause: l.Operator, Warning: true,
				Message: l.Operator + " returns each time that it is started; a process should run until its context ends",
			})
		}
	}
	return warnings
}}
