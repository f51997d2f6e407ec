package vary

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestPeriodsAreKnownByTheirTextOrTheirName(t *testing.T) {
	for spec, want := range map[string]string{
		`{ttlSecondsAfterFinished: 3600, replicas: 600}`:     "[{spec.ttlSecondsAfterFinished 1h0m0s}]",
		`{rotation: {everyMinutes: 90, keepDays: 1}}`:        "[{spec.rotation.everyMinutes 1h30m0s} {spec.rotation.keepDays 24h0m0s}]",
		`{leaseTTL: 600, timeoutMilliseconds: 600, ttl: 2h}`: "[{spec.leaseTTL 10m0s} {spec.timeoutMilliseconds 600ms} {spec.ttl 2h0m0s}]",
		`{windows: [{for: 30m}], requests: {cpu: 500m}}`:     "[{spec.windows[*].for 30m0s}]",
		`{holidays: 2, throttle: 900, name: shop}`:           "[]",
	} {
		var fields map[string]any
		if err := yaml.Unmarshal([]byte("---\n"+spec), &fields); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Periods("spec", fields)); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
