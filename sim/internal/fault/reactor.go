package fault

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// Reactor is the name of the faults that users make themselves. No seed draws them.
const Reactor schedule.Type = "reactor"

// reactor is one of the user's, which answers a request in the server's place.
var reactor = &Fault{
	Odds: schedule.Odds{Type: Reactor},
	Tell: func(e *trace.Entry) string {
		if e.Err != nil {
			return fmt.Sprintf("its %s fails: %s", phrase.Request(e), phrase.Reason(e.Err))
		}
		return fmt.Sprintf("its %s is answered, but never reaches the server", phrase.Request(e))
	},
}

func (in *Injector) offerToReactors(m *world.Move, nth int) {
	if c := m.Call; len(in.reactors) > 0 && c.Request != nil && m.Point.Class != 0 {
		c.Instead = append(c.Instead, func() (world.Answer, bool) { return in.react(c, nth) })
	}
}

func (in *Injector) react(c *world.Call, nth int) (world.Answer, bool) {
	if in.healed || !in.Schedule.Open() {
		return world.Answer{}, false
	}
	obj, handled, err := in.askReactors(in.ActionOf(c.Request))
	d := schedule.Departure{Type: Reactor, At: c.Name, Nth: nth}
	if !handled || c.Verb() == "watch" && err == nil || !in.Schedule.Claim(d) {
		return world.Answer{}, false
	}
	in.Mark(&d, c.Entry)
	if err == nil {
		return in.answerWith(c, obj), true
	}
	if c.Reflector != nil {
		c.Reflector.Lost()
	}
	if status := apierrors.APIStatus(nil); !errors.As(err, &status) {
		err = apierrors.NewInternalError(err)
	}
	return c.Fail(err), true
}

func (in *Injector) askReactors(action clienttesting.Action) (obj runtime.Object, handled bool, err error) {
	in.Guard("a reactor", func() {
		for _, r := range in.reactors {
			if r.Handles(action) {
				if handled, obj, err = r.React(action.DeepCopy()); handled {
					return
				}
			}
		}
	})
	return obj, handled, err
}

// answerWith answers with what a reactor returned, or else with what was sent.
func (in *Injector) answerWith(c *world.Call, obj runtime.Object) world.Answer {
	if obj == nil {
		obj = in.ObjectIn(c.Request)
	}
	if obj == nil {
		obj = &metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess}
	}
	obj = obj.DeepCopyObject()
	if gvk, err := apiutil.GVKForObject(obj, in.Scheme); err == nil {
		obj.GetObjectKind().SetGroupVersionKind(gvk)
	}
	body, err := json.Marshal(obj)
	if err != nil {
		return c.Fail(apierrors.NewInternalError(err))
	}
	c.Entry.Code = http.StatusOK
	return world.Answer{Response: world.HTTP(&apiserver.Response{Code: http.StatusOK, ContentType: runtime.ContentTypeJSON, Body: body})}
}
