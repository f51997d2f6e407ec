//go:build conformance

package conformance

import (
	"net/http"
	"testing"
)

// These sequences are too rare for a short search to draw.

func TestScalingToZeroSplitsAManagersEntry(t *testing.T) {
	p := newPair(t, subjectNamed("replicationcontroller"))
	none := parse(`{spec: {replicas: 0}}`)
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
	p.expect(http.StatusOK, patch(p.target("a"), mergePatch, none))
	p.expect(http.StatusOK, patch(p.target("a")+"/scale", mergePatch, none).with("fieldManager=alice"))
	p.expect(http.StatusOK, patch(p.target("a"), applyPatch, p.manifest("a")).with("fieldManager=alice"))
}

func TestReleasingTheSecondIPFamily(t *testing.T) {
	p := newPair(t, subjectNamed("service"))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a", parse(`{spec: {clusterIP: None, selector: null}}`))))
	p.expect(http.StatusUnprocessableEntity, patch(p.target("a"), mergePatch, parse(`{spec: {ipFamilies: [IPv4]}}`)))
	p.expect(http.StatusOK, patch(p.target("a"), mergePatch, parse(`{spec: {ipFamilyPolicy: SingleStack}}`)))
}
