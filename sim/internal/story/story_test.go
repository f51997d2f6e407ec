package story

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestAnOldLogLineOfAProcessLeadsToNothing(t *testing.T) {
	lines := helpers{}.tell([]*trace.Entry{
		{Kind: trace.Log, Actor: "op", Text: "serving"},
		{Kind: trace.Log, Actor: "op", Text: "calling", At: 5 * time.Minute},
		{Kind: trace.Request, Actor: "op", Verb: "call", At: 5 * time.Minute},
	}, trace.Ref{}, nil)
	NewWithT(t).Expect(lines).To(HaveExactElements(HaveField("Logs", []string{"calling"})))
}

func TestALongStoryKeepsWhatExplainsTheFailure(t *testing.T) {
	ref := func(name string) trace.Ref { return trace.Ref{Kind: "Pod", Name: name} }
	update := func(name string, ordinal int) *trace.Change {
		return &trace.Change{Object: ref(name), Old: &corev1.Pod{}, New: &corev1.Pod{}, Ordinal: ordinal}
	}
	write := func(name string) *trace.Entry {
		return &trace.Entry{Kind: trace.Request, Actor: "op", Verb: "update", Object: ref(name), Changes: []*trace.Change{update(name, 2)}}
	}
	var entries []*trace.Entry
	var behind []*trace.Change
	for i := range 20 {
		behind = append(behind, update("unseen", i+2))
		entries = append(entries, &trace.Entry{Kind: trace.Read, Actor: fmt.Sprint("reader ", strings.Repeat("i", i)), Verb: "get", Object: ref("unseen"), Behind: behind})
	}
	entries = append(entries, &trace.Entry{Kind: trace.Note, Actor: "probe", Text: "resyncs"})
	for i := range 20 {
		if entries = append(entries, write(strings.Repeat("x", i+1))); i == 9 {
			entries = append(entries, write("subject"))
		}
	}

	var told []string
	for _, l := range (helpers{}).tell(withStaleReads(entries), ref("subject"), nil) {
		told = append(told, l.Text)
	}
	g := NewWithT(t)
	g.Expect(told).To(ContainElements(
		"reads Pod unseen from its cache at version 1 of 2",
		"reads Pod unseen from its cache at version 1 of 21",
		"updates Pod subject to version 2",
	))
	g.Expect(told).NotTo(ContainElement("reads Pod unseen from its cache at version 1 of 10"))
	g.Expect(len(told)).To(BeNumerically("<=", shortStory))
}

func TestALineNamesTheCallerOfASharedHelper(t *testing.T) {
	request := func(kind string, lines ...int) *trace.Entry {
		e := &trace.Entry{Kind: trace.Request, Actor: kind, Verb: "call", Object: trace.Ref{Kind: kind}}
		for _, line := range lines {
			e.Stack = append(e.Stack, trace.Frame{File: "a.go", Line: line})
		}
		return e
	}
	// Line 1 is in a helper, 20 in a loop that calls it, and 30 in a function for one kind.
	entries := []*trace.Entry{request("Service", 1, 10, 99), request("Secret", 1, 11, 99), request("Role", 1, 20, 99), request("Pod", 1, 20, 99), request("App", 30, 12, 99)}
	var lines []int
	for _, l := range Of(entries).Story(entries, trace.Ref{}, nil, "wrong")[:len(entries)] {
		lines = append(lines, l.Source.Line)
	}
	NewWithT(t).Expect(lines).To(Equal([]int{10, 11, 1, 1, 30}))
}

func TestAStoryKeepsTheWritesOfWhatAConditionNames(t *testing.T) {
	var entries []*trace.Entry
	for i := range 40 {
		object := trace.Ref{Kind: "Pod", Name: strings.Repeat("x", i+1)}
		if i == 17 {
			object.Name = "guilty"
		}
		change := &trace.Change{Object: object, Old: &corev1.Pod{}, New: &corev1.Pod{}, Ordinal: 2}
		entries = append(entries, &trace.Entry{Kind: trace.Request, Actor: "op", Verb: "update", Object: object, Changes: []*trace.Change{change}})
	}
	NewWithT(t).Expect(Of(entries).Story(entries, trace.Ref{}, nil, `"guilty" has no address`)).To(ContainElement(HaveField("Text", "updates Pod guilty to version 2")))
}

func TestAnEvictionIsToldAsOneAndNotByItsBudget(t *testing.T) {
	spent := &trace.Change{Object: trace.Ref{Kind: "PodDisruptionBudget", Name: "web"}}
	e := &trace.Entry{Kind: trace.Request, Verb: "create", Subresource: "eviction", Object: trace.Ref{Kind: "Pod", Name: "web-1"}, Changes: []*trace.Change{spent}}
	NewWithT(t).Expect(describeRequest(e)).To(Equal("evicts Pod web-1"))
}

func TestCallsOfTwoReconcilesAreNotCreditedToOne(t *testing.T) {
	call := func(number int) *trace.Entry {
		return &trace.Entry{Kind: trace.Request, Actor: "op", Verb: "call", Text: "put", Reconcile: &trace.Reconcile{Controller: "db", Number: number}}
	}
	lines := helpers{}.tell([]*trace.Entry{call(1), call(2)}, trace.Ref{}, nil)
	NewWithT(t).Expect(lines).To(HaveExactElements(HaveField("Text", `calls "put" (2 times, the last in db reconcile 2)`)))
}

func TestAPanicAfterAProbeIsToldWithItAndWithItsOwnLogs(t *testing.T) {
	entries := []*trace.Entry{
		{Kind: trace.Log, Actor: "op", Text: "of the old process"},
		{Kind: trace.Note, Actor: "probe", Verb: "restart", Text: "restarts every operator"},
		{Kind: trace.Note, Actor: "op", Verb: "start", Text: "starts again"},
		{Kind: trace.Log, Actor: "op", Text: "of the new one"},
		{Kind: trace.Note, Actor: "op", Verb: "panic", Text: "panics"},
	}
	NewWithT(t).Expect(helpers{}.tell(entries, trace.Ref{}, nil)).To(HaveExactElements(
		HaveField("Actor", "probe"), HaveField("Text", "starts again"), HaveField("Logs", []string{"of the new one"})))
}

func TestCreatesShareALineOnlyIfTheyShareTheirSource(t *testing.T) {
	var entries []*trace.Entry
	for i, line := range []int{1, 1, 2} {
		pod := trace.Ref{Kind: "Pod", Name: strings.Repeat("x", i+1)}
		entries = append(entries, &trace.Entry{
			Kind: trace.Request, Actor: "op", Verb: "create", Object: pod, Stack: []trace.Frame{{File: "app.go", Line: line}},
			Changes: []*trace.Change{{Object: pod, New: &corev1.Pod{}}},
		})
	}
	NewWithT(t).Expect(helpers{}.tell(entries, trace.Ref{}, nil)).To(HaveExactElements(HaveField("Text", "creates Pod x and Pod xx"), HaveField("Source.Line", 2)))
}
