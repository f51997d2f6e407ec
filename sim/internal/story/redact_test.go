package story

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestAValueThatIsAlsoAKeyIsNoSecret(t *testing.T) {
	secret := &corev1.Secret{Data: map[string][]byte{"password": []byte("password"), "token": []byte("hunter2")}}
	f := &reports.Finding{Message: "data.password is not hunter2"}
	Redact(f, []*trace.Change{{New: secret}})
	if want := "data.password is not (redacted)"; f.Message != want {
		t.Errorf("got %q, want %q", f.Message, want)
	}
}
