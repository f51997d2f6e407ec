package launch

import (
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/deployed"
)

func TestWithNoSampleTheErrorNamesAWebhookThatIsNotServed(t *testing.T) {
	const calling = `Internal error occurred: failed calling webhook "memo.example.com": failed to call webhook: `
	for refusal, want := range map[string]string{
		calling + `Post "https://hooks.system.svc:443/mutate": connect: connection refused`: `the webhook "memo.example.com" and main does not serve it`,
		calling + "the server could not find the requested resource":                        `the webhook "memo.example.com" and main does not serve it`,
		`admission webhook "memo.example.com" denied the request: connection refused`:       "there is no sample to hunt with",
	} {
		if err := noSample(&deployed.TrialResult{Refused: map[string]string{"": refusal}}); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", refusal, err, want)
		}
	}
}
