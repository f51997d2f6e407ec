package kinds

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func nodePortService(t *testing.T, name string, edits ...string) *corev1.Service {
	base := `{metadata: {name: ` + name + `}, spec: {type: NodePort, ports: [{port: 80}]}}`
	return decoded(t, service, append([]string{base}, edits...)...).(*corev1.Service)
}

func allocated(t *testing.T, state *State, s *corev1.Service) *corev1.Service {
	t.Helper()
	if err := state.Allocate(s, nil, false); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAddressesFollowTheSeedAndNotOtherServices(t *testing.T) {
	address := func(state *State) string { return allocated(t, state, nodePortService(t, "a")).Spec.ClusterIP }
	busy := NewState(1, nil)
	allocated(t, busy, nodePortService(t, "other"))
	if alone, second, reseeded := address(NewState(1, nil)), address(busy), address(NewState(2, nil)); alone != second || alone == reseeded {
		t.Errorf("got %s alone, %s after another Service, and %s with another seed", alone, second, reseeded)
	}
}

func TestEveryNodePortIsHandedOutOnce(t *testing.T) {
	state, ports := NewState(1, nil), map[int32]*corev1.Service{}
	for i := range nodePortCount {
		s := allocated(t, state, nodePortService(t, fmt.Sprint("s", i)))
		ports[s.Spec.Ports[0].NodePort] = s
	}
	if err := state.Allocate(nodePortService(t, "surplus"), nil, false); err == nil || len(ports) != nodePortCount {
		t.Fatalf("%d distinct ports, and one more gave %v", len(ports), err)
	}
	state.Release(ports[31000], nil)
	if got := allocated(t, state, nodePortService(t, "surplus")).Spec.Ports[0].NodePort; got != 31000 {
		t.Errorf("got port %d, want the released one", got)
	}
}

func TestARefusedServiceClaimsNothing(t *testing.T) {
	state, named := NewState(1, nil), `spec: {clusterIP: 10.96.0.5}`
	if err := state.Allocate(nodePortService(t, "a", named, `spec: {ports: [{port: 80, nodePort: 1}]}`), nil, false); err == nil {
		t.Fatal("a node port out of range was accepted")
	}
	allocated(t, state, nodePortService(t, "b", named))
	if err := state.Allocate(nodePortService(t, "c", named), nil, false); err == nil {
		t.Error("one address was given to two Services")
	}
}

func TestAnAddressOfTheWrongFamilyIsBlamedBeforeThePolicy(t *testing.T) {
	s := nodePortService(t, "a", `spec: {clusterIP: 10.96.0.5, ipFamilies: [IPv6], ipFamilyPolicy: RequireDualStack}`)
	if err := NewState(1, nil).Allocate(s, nil, false); err == nil || !strings.Contains(err.Error(), "spec.clusterIPs[0]") {
		t.Errorf("the error is %v, want one about spec.clusterIPs[0]", err)
	}
}
