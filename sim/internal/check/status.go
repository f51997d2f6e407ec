package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A status is what a custom object says of its present generation, in the usual words. Its zero value says nothing.
type status struct {
	fields map[string]any
	// conditions says of each whether it is true.
	conditions map[string]bool
}

func statusOf(obj kinds.Object) status {
	custom, ok := obj.(*unstructured.Unstructured)
	if !ok || custom.GetDeletionTimestamp() != nil {
		return status{}
	}
	isCurrent := func(fields map[string]any) bool {
		observed, _ := fields["observedGeneration"].(int64)
		return observed == 0 || observed >= custom.GetGeneration()
	}
	s := status{conditions: map[string]bool{}}
	if s.fields, _ = custom.Object["status"].(map[string]any); !isCurrent(s.fields) {
		return status{}
	}
	conditions, _ := s.fields["conditions"].([]any)
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		s.conditions[fmt.Sprint(condition["type"])] = condition["status"] == "True" && isCurrent(condition)
	}
	return s
}

// says returns the first of the words that is a true condition, or else the phase if that is one of them.
// A false condition outweighs a phase.
func (s status) says(words ...string) string {
	for _, word := range words {
		if holds, there := s.conditions[word]; holds {
			return word + "=True"
		} else if there {
			return ""
		}
	}
	for _, name := range []string{"phase", "state", "status"} {
		if word, _ := s.fields[name].(string); slices.Contains(words, word) {
			return name + ": " + word
		}
	}
	return ""
}

// ready returns the words by which a status says that its object works.
func (s status) ready() string {
	if s.fields["ready"] == true {
		return "ready: true"
	}
	return s.says("Ready", "Available", "Healthy", "Running")
}

// settled returns those by which it says so of the present spec. Old Pods are enough to be available.
func (s status) settled() string {
	if slices.ContainsFunc([]string{"Progressing", "Reconciling", "Updating", "Upgrading", "Degraded", "Stalled"}, func(word string) bool { return s.says(word) != "" }) {
		return ""
	}
	return s.says("Ready")
}

// unfailed returns those by which it says that its work goes on, or has succeeded.
func (s status) unfailed() string {
	return s.says("Succeeded", "Running", "Ready")
}

// succeeded returns those by which it says that its work has been done.
func (s status) succeeded() string {
	return s.says("Succeeded", "Complete", "Completed")
}
