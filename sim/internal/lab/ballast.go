package lab

// Go starts a goroutine with the average stack that its last collection saw. An
// operator's goroutines are then idle and shallow, so each new one would copy its
// stack several times as it grows. One deep stack, the ballast, raises the average.
const (
	ballastFrames = 8
	// frameSize is small enough for the compiler to keep on the stack.
	frameSize = 64 << 10
)

// addBallast parks a goroutine with a deep stack until the result is called.
func addBallast() (remove func()) {
	removed := make(chan int)
	go hold(removed, ballastFrames)
	return func() { close(removed) }
}

// hold indexes its frame by what it waits for, so that the frame is not optimised away.
func hold(removed <-chan int, frames int) byte {
	var frame [frameSize]byte
	if frames == 1 {
		return frame[<-removed]
	}
	return frame[hold(removed, frames-1)]
}
