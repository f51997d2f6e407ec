package host

// Terminate asks a process that is ready to end, as SIGTERM does. Unlike after Kill,
// its work goes on until it has.
func (p *Process) Terminate() {
	switch {
	case p.main != nil:
		p.main.Terminate()
	case p.stop != nil:
		p.stop()
	default:
		p.cancel()
	}
}
