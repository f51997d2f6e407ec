package workload

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// A mix has this many acts at least, and fewer than twice as many.
const fewestActs = 3

// Mix draws a workload of several changes, which are undone or not, with replacements
// of the samples between them. The user may wait for the operator after each, or not.
func (g *Given) Mix(dice *rand.Rand, changes []vary.Change) Workload {
	m := &mixer{Given: g, dice: dice, now: slices.Clone(g.Samples)}
	m.script = m.script.apply(g.All()...)
	for range fewestActs + dice.IntN(fewestActs) {
		m.pause()
		switch roll := dice.IntN(6); {
		case roll == 0 || len(changes) == 0:
			m.replace()
		case roll == 1:
			i := dice.IntN(len(m.now))
			m.become(i, g.Samples[i], "undoing that")
		default:
			m.change(changes[dice.IntN(len(changes))])
		}
	}
	if dice.IntN(4) == 0 {
		m.pause()
		m.script, m.done = m.script.delete(m.now...), append(m.done, "deleting the samples")
	}
	return m.script.as(Edit, strings.Join(append([]string{"installing the samples"}, m.done...), ", then "))
}

type mixer struct {
	*Given
	dice   *rand.Rand
	script script
	// now holds the samples as the script leaves them.
	now  []object
	done []string
}

func (m *mixer) pause() {
	switch roll := m.dice.IntN(6); {
	case m.script[len(m.script)-1].Verb == step.Settle:
	case roll < 2:
		m.script = m.script.settle()
	case roll == 2:
		m.script = m.script.advance(time.Duration(1+m.dice.IntN(20)) * time.Second)
	}
}

func (m *mixer) replace() {
	policy := []metav1.DeletionPropagation{"", "", metav1.DeletePropagationForeground}[m.dice.IntN(3)]
	m.script = m.script.deleteAs(policy, m.now...)
	m.pause()
	m.script, m.done = m.script.apply(m.now...), append(m.done, "replacing the samples")
}

func (m *mixer) change(c vary.Change) {
	i := step.Intent(m.now).Index(c.To)
	m.script = m.script.apply(c.Needs...)
	m.become(i, step.Patched(m.now[i], step.PatchBetween(m.Samples[i], c.To)), m.doing(c))
}

func (m *mixer) become(i int, next object, doing string) {
	if step.PatchBetween(m.now[i], next) != "{}" {
		m.script, m.now[i], m.done = m.script.edit(m.now[i], next), next, append(m.done, doing)
	}
}
