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

func TestAnApplyThatChangesNothingLeavesAnEntryWithoutATime(t *testing.T) {
	p := newPair(t, subjectNamed("region"))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
	p.expect(http.StatusOK, patch(p.target("a"), applyPatch, p.manifest("a")).with("fieldManager=bob"))
	p.expect(http.StatusOK, patch(p.target("a"), applyPatch, p.manifest("a", parse(`{metadata: {namespace: elsewhere}}`))).with("fieldManager=bob"))
}

func TestAnUpdateThatDoublesANodePort(t *testing.T) {
	p := newPair(t, subjectNamed("service"))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a", parse(`{spec: {type: NodePort, ports: [{port: 80, nodePort: 30071}]}}`))))
	for _, ports := range []string{`[{port: 80}, {port: 81}]`, `[{name: a, port: 80, nodePort: 30071}, {name: b, port: 81, nodePort: 30071}]`} {
		p.expect(http.StatusInternalServerError, patch(p.target("a"), mergePatch, parse(`{spec: {ports: `+ports+`}}`)))
	}
	p.expect(http.StatusOK, patch(p.target("a"), mergePatch,
		parse(`{spec: {ports: [{name: a, port: 80, nodePort: 30071}, {name: b, port: 80, protocol: UDP, nodePort: 30071}]}}`)))
	p.expect(http.StatusOK, request{method: http.MethodDelete, path: p.target("a")})
}

func TestAPodsSubresourceTakesNoOtherUID(t *testing.T) {
	p := newPair(t, subjectNamed("pod"))
	p.expect(http.StatusCreated, post(p.collection(), p.manifest("a")))
	p.expect(http.StatusUnprocessableEntity, patch(p.target("a")+"/ephemeralcontainers", mergePatch, parse(`{metadata: {uid: someone-else}}`)))
}
