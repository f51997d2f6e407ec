package schedule

import (
	"slices"
	"time"
)

// A Type is a kind of departure.
type Type string

// The faults.
const (
	Lag          Type = "lag"
	WatchDrop    Type = "watch-drop"
	WatchExpire  Type = "watch-expire"
	Resync       Type = "resync"
	APIError     Type = "api-error"
	LostReply    Type = "lost-reply"
	Conflict     Type = "conflict"
	Slow         Type = "slow"
	Crash        Type = "crash"
	StaleReplica Type = "stale-replica"
	Drift        Type = "drift"
	// Reactor is a fault of the user's own making. No seed draws it.
	Reactor Type = "reactor"
)

// The departures that change only the order of moves.
const (
	Delay Type = "delay"
	Step  Type = "step"
)

// IsFault reports whether t does more than change the order of moves.
func (t Type) IsFault() bool { return t != Delay && t != Step }

// The variants of departures.
const (
	InternalError   = "500"
	Unavailable     = "503"
	TooManyRequests = "429"
	Timeout         = "timeout"
	Reset           = "reset"
	// After strikes once the request has been served, before its reply arrives.
	After = "after"
	// Edit is drift that changes its object, where the default deletes it.
	Edit = "edit"
)

// ErrorVariants are the ways in which a request can fail.
var ErrorVariants = []string{InternalError, Unavailable, TooManyRequests, Timeout, Reset}

// A fault says where one type strikes, and draws its details.
type fault struct {
	Type
	optIn bool
	at    Class
	draw  func(*dice) Departure
}

var faults = []fault{
	{Type: Lag, at: Event, draw: drawLag},
	{Type: WatchDrop, at: Event | Idle, draw: drawOutage},
	{Type: WatchExpire, at: Event | Turn | Idle, draw: drawOutage},
	{Type: Resync, at: Request | Event | Turn | Idle, draw: drawNothing},
	{Type: APIError, at: Request, draw: drawError},
	{Type: LostReply, at: Write, draw: drawLostReply},
	{Type: Conflict, at: Update, draw: drawNothing},
	{Type: Slow, at: Request, draw: drawSlow},
	{Type: Crash, at: Request | Start | Turn | Idle, draw: drawCrash},
	{Type: StaleReplica, optIn: true, at: Restart, draw: drawStaleReplica},
	{Type: Drift, optIn: true, at: Start | Turn | Idle, draw: drawDrift},
}

// Faults returns every fault that a seed can draw.
func Faults() []Type {
	return typesOf(func(fault) bool { return true })
}

// DefaultFaults returns the faults that every controller has to withstand.
func DefaultFaults() []Type {
	return typesOf(func(f fault) bool { return !f.optIn })
}

func typesOf(keep func(fault) bool) []Type {
	var types []Type
	for _, f := range faults {
		if keep(f) {
			types = append(types, f.Type)
		}
	}
	return types
}

func faultOf(t Type) fault {
	return faults[slices.IndexFunc(faults, func(f fault) bool { return f.Type == t })]
}

func drawNothing(*dice) Departure { return Departure{} }

func drawLag(d *dice) Departure {
	switch d.below(4) {
	case 0:
		return Departure{Moves: 1 + d.below(8)}
	case 1:
		return Departure{Moves: UntilIdle}
	default:
		return Departure{For: d.duration(10*time.Millisecond, 20*time.Second)}
	}
}

func drawOutage(d *dice) Departure {
	if d.chance(0.4) {
		return Departure{}
	}
	return Departure{For: d.duration(time.Second, 30*time.Second)}
}

// drawError makes most bursts longer than the ten retries of client-go, which
// hide a shorter one from the controller.
func drawError(d *dice) Departure {
	departure := Departure{Variant: ErrorVariants[d.below(len(ErrorVariants))]}
	if d.chance(0.25) {
		departure.Moves = 2 + d.below(4)
	}
	if departure.Variant == TooManyRequests && d.chance(0.6) {
		departure.Moves = 11 + d.below(3)
	}
	return departure
}

func drawLostReply(d *dice) Departure {
	return Departure{Variant: []string{Timeout, Reset, InternalError}[d.below(3)]}
}

func drawSlow(d *dice) Departure {
	return Departure{For: d.duration(time.Second, 10*time.Second), Variant: d.either("", After)}
}

func drawCrash(d *dice) Departure {
	return Departure{For: d.duration(200*time.Millisecond, 20*time.Second), Variant: d.either("", After)}
}

func drawStaleReplica(d *dice) Departure {
	return Departure{Moves: 1 + d.below(1<<16), For: d.duration(time.Second, 20*time.Second)}
}

func drawDrift(d *dice) Departure { return Departure{Variant: d.either("", Edit)} }
