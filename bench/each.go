//go:build unix

package main

import "fmt"

const (
	eachObjects = 300
	eachRuns    = 5
)

// measureEach checks an invariant of each object, which also reads another, after every write.
func measureEach() ([]row, error) {
	few, err := runFile(eachScenario(eachObjects), eachRuns, 1)
	if err != nil {
		return nil, err
	}
	many, err := runFile(eachScenario(10*eachObjects), eachRuns, 1)
	if err != nil {
		return nil, err
	}
	what := fmt.Sprintf("Processor time with an `each` invariant, from %d to %d objects", eachObjects, 10*eachObjects)
	return []row{atMost(15, ratio(many.ProcessorTime, few.ProcessorTime), what, took(few.ProcessorTime)+" to "+took(many.ProcessorTime))}, nil
}

func eachScenario(objects int) map[string]any {
	type object = map[string]any
	items := make([]object, objects)
	for i := range items {
		items[i] = object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"name": fmt.Sprint("c", i)}, "data": object{"a": "b"}}
	}
	return object{"apiVersion": "reconsim/v1", "kind": "Scenario", "spec": object{
		"operators": []string{},
		"invariants": []object{{
			"each": object{"kind": "ConfigMap"},
			"cel":  "self.data.a == 'b' && cluster.get('Secret', self.metadata.namespace, self.metadata.name) == null",
		}},
		"steps": []object{{"apply": object{"resource": object{"apiVersion": "v1", "kind": "List", "items": items}}}},
	}}
}
