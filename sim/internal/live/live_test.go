package live_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/live"
)

const configMaps = "/api/v1/namespaces/default/configmaps"

// A cluster is a session in virtual time, with the ConfigMap a.
type cluster struct {
	*live.Session
	t   *testing.T
	api *apiserver.Server
}

func inSession(t *testing.T, faults string, test func(c cluster)) {
	synctest.Test(t, func(t *testing.T) {
		session, err := live.New([]string{faults}, 1)
		if err != nil {
			t.Fatal(err)
		}
		c := cluster{session, t, apiserver.New(apiserver.Config{OnChange: session.Observe})}
		go session.Run(t.Context())
		c.user(http.MethodPost, "", `{"metadata": {"name": "a"}}`)
		test(c)
	})
}

func request(method, path, body string) *apiserver.Request {
	h := httptest.NewRequest(method, configMaps+path, strings.NewReader(body))
	if h.Header.Set("Content-Type", "application/json"); method == http.MethodPatch {
		h.Header.Set("Content-Type", "application/merge-patch+json")
	}
	q, _ := apiserver.ParseRequest(h)
	return q
}

func (c cluster) user(method, path, body string) *apiserver.Response {
	q := request(method, path, body)
	q.By.Tag = live.ByUser
	return c.api.Serve(q)
}

func (c cluster) operator(method, path, body string) *apiserver.Response {
	return c.Serve(c.t.Context(), c.api, request(method, path, body))
}

func (c cluster) repeat(times int, pause time.Duration, do func(i int)) {
	for i := range times {
		do(i)
		time.Sleep(pause)
	}
}

func (c cluster) stamp(i int) {
	c.operator(http.MethodPatch, "/a", fmt.Sprintf(`{"data": {"at": "%d"}}`, i))
}

func (c cluster) expect(verdict reports.Verdict, words string) {
	c.t.Helper()
	if report := c.Report(); report.Verdict != verdict || !strings.Contains(strings.Join(strings.Fields(report.String()), " "), words) {
		c.t.Errorf("want %s and %q, got\n%s", verdict, words, report)
	}
}

func TestOnlyWorkThatFeedsItselfIsAHotLoop(t *testing.T) {
	inSession(t, "none", func(c cluster) {
		c.expect(reports.Inconclusive, "nothing used the operator's kubeconfig")
		c.repeat(250, time.Second, c.stamp)
		c.repeat(250, time.Millisecond, func(i int) {
			c.user(http.MethodPatch, "/a", fmt.Sprintf(`{"data": {"wish": "%d"}}`, i))
			c.stamp(i)
		})
		c.repeat(250, time.Millisecond, func(i int) {
			c.operator(http.MethodPost, "", `{"metadata": {"generateName": "child-"}}`)
			c.stamp(i)
		})
		c.expect(reports.Passed, "does not repeat it exactly")
	})
	inSession(t, "all", func(c cluster) {
		c.repeat(250, time.Second, c.stamp)
		c.expect(reports.Passed, "")
		c.repeat(250, 700*time.Millisecond, c.stamp)
		c.expect(reports.Failed, "changed ConfigMap a 60 times in a row, with no change by a user behind it; the last write changed data.at")
	})
	inSession(t, "none", func(c cluster) {
		c.repeat(500, time.Millisecond, func(int) { c.operator(http.MethodGet, "/a", "") })
		c.expect(reports.Failed, "asked to get ConfigMap a 500 times")
	})
}

func TestOnlyAWriteThatCannotSucceedIsAnErrorLoop(t *testing.T) {
	inSession(t, "none", func(c cluster) {
		c.repeat(9, 5*time.Second, func(int) { c.operator(http.MethodPost, "", `{"metadata": {"name": "a"}}`) })
		c.expect(reports.Passed, "")
		c.repeat(4, 5*time.Second, func(int) { c.operator(http.MethodPatch, "/a", `{"metadata": {"labels": {"a": "no spaces"}}}`) })
		c.expect(reports.Failed, "refused 4 times as Invalid, while nothing changed; the first field at fault is metadata.labels")
	})
}

func TestADeletionIsStuckOnlyWhileTheRunningOperatorHoldsIt(t *testing.T) {
	inSession(t, "api-error", func(c cluster) {
		for c.operator(http.MethodPatch, "/a", `{"metadata": {"finalizers": ["example.com/x"]}}`).Err != nil {
			time.Sleep(time.Second)
		}
		c.user(http.MethodDelete, "/a", "")
		time.Sleep(time.Hour)
		c.expect(reports.Passed, "to call that stuck")
		c.repeat(100, time.Second, func(int) { c.operator(http.MethodGet, "", "") })
		c.expect(reports.Failed, "ConfigMap a is still terminating, on the operator's finalizer example.com/x, after 1m10s")
		c.user(http.MethodPatch, "/a", `{"metadata": {"finalizers": null}}`)
		c.expect(reports.Passed, "")
	})
}

func TestRequestFaultsStrikeAndThenHeal(t *testing.T) {
	type outcome struct{ failed, stored, late bool }
	for fault, want := range map[string]outcome{
		"api-error": {failed: true}, "conflict": {failed: true}, "lost-reply": {failed: true, stored: true}, "slow": {stored: true, late: true},
	} {
		inSession(t, fault, func(c cluster) {
			var struck []outcome
			update := func(i int) {
				version, began, at := c.user(http.MethodGet, "/a", "").Object.GetResourceVersion(), time.Now(), fmt.Sprintf(`"at":"%d-%d"`, len(struck), i)
				err := c.operator(http.MethodPut, "/a", fmt.Sprintf(`{"metadata": {"name": "a", "resourceVersion": %q}, "data": {%s}}`, version, at)).Err
				if got := (outcome{err != nil, strings.Contains(string(c.user(http.MethodGet, "/a", "").Body), at), time.Since(began) > 0}); got != (outcome{stored: true}) {
					struck = append(struck, got)
				}
			}
			healed := time.Now().Add(11 * time.Second)
			c.repeat(15, 0, update)
			time.Sleep(time.Until(healed))
			before := len(struck)
			if c.repeat(50, 0, update); len(struck) != before || !slices.Equal(slices.Compact(struck), []outcome{want}) {
				t.Errorf("%s: got %+v, of which %d before it healed", fault, struck, before)
			}
		})
	}
}

func TestWatchFaults(t *testing.T) {
	for fault, want := range map[string]string{"lag": "held", "watch-drop": "cut", "watch-expire": "too old resource version"} {
		inSession(t, fault, func(c cluster) {
			ctx, watch := c.Watch(c.t.Context(), c.operator(http.MethodGet, "?watch=true", "").Watch)
			got := ""
			c.repeat(40, 250*time.Millisecond, func(int) {
				began := time.Now()
				if watch.Await(ctx); time.Since(began) > 0 {
					got = "held"
				} else if ctx.Err() != nil {
					got = "cut"
				}
			})
			if last := watch.End(); !strings.Contains(got+string(last), want) || (last != nil) != (fault == "watch-expire") {
				t.Errorf("%s: got %q and %s", fault, got, last)
			}
		})
	}
}
