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

func TestASecretIsSparedOnlyInsideAName(t *testing.T) {
	history := []*trace.Change{
		{Object: trace.Ref{Group: "rabbit.example.com", Kind: "RabbitCluster", Namespace: "default", Name: "big-rabbit"}},
		{Object: trace.Ref{Kind: "Service", Namespace: "default", Name: "queue"}},
		{New: &corev1.Secret{Data: map[string][]byte{"provider": []byte("rabbit"), "host": []byte("queue.default.svc")}}},
	}
	f := &reports.Finding{Message: "rabbit: rabbitclusters.rabbit.example.com big-rabbit at queue.default.svc has the password rabbit, or rabbit2"}
	Redact(f, Secrets(history))
	if want := "(redacted): rabbitclusters.rabbit.example.com big-rabbit at queue.default.svc has the password (redacted), or (redacted)2"; f.Message != want {
		t.Errorf("got %q, want %q", f.Message, want)
	}
}

func TestANameWithWhichASecretBeginsIsSpared(t *testing.T) {
	history := []*trace.Change{
		{Object: trace.Ref{Kind: "Shop", Name: "a-rather-long-name"}},
		{New: &corev1.Secret{Data: map[string][]byte{"htpasswd": []byte("a-rather-long-name:hunter2")}}},
	}
	f := &reports.Finding{Message: "Shop a-rather-long-name has a-rather-long-name:hunter2, or a-rather-long-name:hun"}
	Redact(f, Secrets(history))
	if want := "Shop a-rather-long-name has (redacted), or (redacted)"; f.Message != want {
		t.Errorf("got %q, want %q", f.Message, want)
	}
}
