package fault

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// An Effect is what a strike goes on doing after its move.
type Effect struct {
	Until Span
	// Offered, if set, is shown each later move.
	Offered func(*world.Move) Verdict
	// Undo, if set, is called when its span is over.
	Undo func()
}

// A Span is how long an effect lasts.
type Span uint8

// The spans.
const (
	UntilHealed Span = iota
	UntilSettled
	ForGood
)

// A Verdict is what an effect makes of a move.
type Verdict uint8

// The verdicts.
const (
	GoOn    Verdict = iota
	Done            // the effect is over
	Claimed         // the effect is over, and the schedule is not asked about the move
)

// Keep adds an effect.
func (in *Injector) Keep(e Effect) { in.effects = append(in.effects, &e) }

func (in *Injector) applyEffects(m *world.Move) (claimed bool) {
	for i := 0; i < len(in.effects); i++ {
		if offered := in.effects[i].Offered; offered != nil {
			if verdict := offered(m); verdict != GoOn {
				in.effects, claimed = slices.Delete(in.effects, i, i+1), claimed || verdict == Claimed
				i--
			}
		}
	}
	return claimed
}

func (in *Injector) endEffects(span Span) {
	in.effects = slices.DeleteFunc(in.effects, func(e *Effect) bool {
		if e.Until == span && e.Undo != nil {
			e.Undo()
		}
		return e.Until == span
	})
}

// raise puts up a barrier for as long as a strike lasts. Only one that a seed drew is healed before that.
func (in *Injector) raise(d *schedule.Departure, b world.Barrier) {
	b.Until = time.Now().Add(d.For)
	if lower := in.Raise(b); !isPlaced(d) {
		in.Keep(Effect{Undo: lower})
	}
}
