package hook

type rawTag = struct {
	Value  any
	Frozen bool
}

// A Tag marks goroutines. A new goroutine has the tag of the one that started it,
// or that gave its function to time.AfterFunc or context.AfterFunc.
//
// Once Frozen is set, a goroutine with the tag never gets past a wait again,
// and its functions that were due to start do not.
type Tag rawTag

// Current returns the tag of the calling goroutine, or nil.
func Current() *Tag {
	if !active {
		return nil
	}
	return (*Tag)(patched.ReconsimTag())
}

// Become gives the calling goroutine the tag, which may be nil, and returns the one it had.
func Become(tag *Tag) (old *Tag) {
	old = Current()
	if active {
		patched.ReconsimSetTag((*rawTag)(tag))
	}
	return old
}
