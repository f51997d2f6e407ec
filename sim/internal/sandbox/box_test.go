package sandbox

import (
	"os"
	"testing"
)

func TestASignalIsNotHeardOnAChannelThatTheProgramHasClosed(t *testing.T) {
	b, signals := &Box{}, make(chan os.Signal, 1)
	b.notify(signals, nil)
	if !b.Signal(os.Interrupt) {
		t.Error("an open channel did not hear the signal")
	}
	close(signals)
	if b.Signal(os.Interrupt) {
		t.Error("a closed channel heard the signal")
	}
}
