package cause

import "fmt"

// sharedObject finds an object that was made for one resource, and then changed for another.
func sharedObject(q *inquiry) *found {
	write := q.run.changing(decides(q.Difference)).last()
	if q.Check != "interference" || write == nil || write.Reconcile == nil {
		return nil
	}
	made := q.run.before(write).changing(makes(q.Object)).last()
	if made == nil || made.Reconcile == nil || made.Reconcile.Controller != write.Reconcile.Controller || made.Reconcile.Key == write.Reconcile.Key {
		return nil
	}
	return &found{lines: append(linesOf(write), linesOf(made)...), evidence: entries{made, write}, text: fmt.Sprintf(
		"The %s was made for %s, but that object had been created%s for %s.", act(write), write.Reconcile.Key, at(made), made.Reconcile.Key)}
}
