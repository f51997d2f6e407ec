package check

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/state"
)

// picksAnotherPod reports whether a run differs only in naming one Pod where the others name its peer.
// Which member of a set leads it depends on what the operator saw of a rollout, and any may do.
func picksAnotherPod(o *Outcome, differences []state.Difference) bool {
	pods := slices.DeleteFunc(livesIn(o.History), func(l *life) bool { return !l.running() || metav1.GetControllerOfNoCopy(l) == nil })
	return !slices.ContainsFunc(differences, func(d state.Difference) bool { return !namesAPeer(pods, d) })
}

func namesAPeer(pods []*life, d state.Difference) bool {
	was, _ := d.Was.(string)
	is, _ := d.Is.(string)
	return slices.ContainsFunc(pods, func(usual *life) bool {
		return strings.Contains(was, usual.Name) && slices.ContainsFunc(pods, func(peer *life) bool {
			return metav1.GetControllerOfNoCopy(peer).UID == metav1.GetControllerOfNoCopy(usual).UID && strings.ReplaceAll(was, usual.Name, peer.Name) == is
		})
	})
}
