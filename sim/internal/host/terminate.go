package host

// Terminate asks a process that is ready to end, as SIGTERM does. Unlike after Kill,
// its work goes on until it has.
func (p *Process) Terminate() {
	if p.stop != nil {
		p.stop()
	} else {
		p.cancel()
	}
}
