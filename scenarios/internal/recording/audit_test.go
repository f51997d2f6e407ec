package recording

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

var auditChanges = []string{
	"apply Namespace shop",
	"apply ConfigMap shop/settings",
	"+1.6s apply Deployment shop/web",
	"+1.6s apply Service shop/web",
	`+1.6s patch Deployment shop/web {"spec":{"replicas":5}}`,
	"+1.6s patch Deployment shop/web",
	`+1.7s patch ConfigMap shop/settings {"data":{"tier":"paid"}}`,
	"+1.6s apply Deployment shop/cache",
	"+1.7s delete Deployment shop/web Foreground",
	"+2.1s apply Deployment shop/web",
	"+1.7s delete Deployment shop/cache Background",
	"+1.6s apply ConfigMap shop/flags",
	"+1.7s delete ConfigMap shop/flags Background",
	"+3.5s apply Namespace batch",
	"apply StatefulSet batch/db",
	`+1.1s patch StatefulSet batch/db {"spec":{"replicas":4}}`,
	`+1.1s patch StatefulSet batch/db {"spec":{"replicas":2}}`,
}

// without returns an audit log as a lower level would have written it.
func without(log string, fields ...string) string {
	return eachLine(log, func(line []byte) string {
		event := decodeMap(line)
		for _, field := range fields {
			delete(event, field)
		}
		line, _ = json.Marshal(event)
		return string(line) + "\n"
	})
}

func TestRecordedAuditLog(t *testing.T) {
	log := sample(t, "audit.jsonl")
	r := expectChanges(t, log, Options{Operators: []string{"widget"}}, auditChanges...)
	if service, _ := r.Changes[3].Whole().MarshalJSON(); strings.Contains(string(service), "clusterIP\"") {
		t.Errorf("the old cluster's address is left: %s", service)
	}
	expectChanges(t, strings.NewReplacer(`"create"`, `"get"`, `"patch"`, `"list"`, `"delete"`, `"watch"`).Replace(log)+log, Options{}, auditChanges...)
	expectChanges(t, without(log, "responseObject"), Options{}, auditChanges...)
	expectChanges(t, `{"kind": "EventList", "items": [`+strings.ReplaceAll(strings.TrimSpace(log), "\n", ",")+"]}", Options{}, auditChanges...)
	expectChanges(t, log, Options{Namespaces: []string{"batch"}}, append([]string{"apply Namespace batch"}, auditChanges[14:]...)...)
	expectChanges(t, strings.ReplaceAll(log, `Timestamp":"2026-12-25T`, `Timestamp":"2026-12-25 `), Options{}, auditChanges...)
	expectError(t, strings.ReplaceAll(log, `"code":201`, `"code":"201"`), "rec:1: not a valid audit event")
	expectError(t, without(log, "responseObject", "requestObject"), "level RequestResponse")
}

const (
	person     = "userAgent: kubectl/v1.34, user: {username: admin}"
	operator   = "userAgent: manager/v0.0.0, user: {username: 'system:serviceaccount:system:manager'}"
	widgets    = "apiGroup: example.com, resource: widgets, name: w"
	configMaps = "resource: configmaps, namespace: default"
)

func audit(who, verb, ref, rest string) string {
	return fmt.Sprintf("{stage: ResponseComplete, %s, verb: %s, objectRef: {apiVersion: v1, %s}, responseStatus: {code: 200}, %s}", who, verb, ref, rest)
}

// In operatorAudit the operator writes once before anything shows what it is.
var operatorAudit = records(
	audit(person, "create", widgets, "responseObject: "+widget("", "size: 1")),
	audit(operator, "update", widgets, "responseObject: "+widget(marks, "size: 1, zone: a")),
	audit(operator, "create", configMaps+", name: child", "responseObject: "+configMap("child", controlled)),
	audit(person, "patch", widgets, "responseObject: "+widget(marks, "size: 2, zone: a")),
	audit(person, "patch", configMaps+", name: child", "requestObject: {metadata: {labels: {a: b}}}, responseObject: "+configMap("child", controlled+", labels: {a: b}")),
)

func TestTheOperatorsPartOfAnAuditLog(t *testing.T) {
	expectChanges(t, operatorAudit, Options{Operators: []string{"widget"}},
		"apply Widget w",
		`patch Widget w {"spec":{"size":2}}`,
		`patch ConfigMap default/child {"metadata":{"labels":{"a":"b"}}} if it exists`,
		"rec: skipped 1 changes, unless their object exists by then, since the recording does not create it: ConfigMap child",
		"rec: skipped 2 left to the operator under test (skipWriters overrides this guess): manager as system:serviceaccount:system:manager",
	)
}

func TestAUsersWriteThatIsLoggedLateIsKept(t *testing.T) {
	expectChanges(t, records(
		audit(person, "create", widgets, "responseObject: "+widget("resourceVersion: '1'", "size: 1")),
		audit(operator, "update", widgets, "responseObject: "+widget("resourceVersion: '3'", "size: 2, zone: a")),
		audit(person, "update", widgets, "responseObject: "+widget("resourceVersion: '2'", "size: 2")),
	), Options{SkipWriters: []string{"manager"}}, "apply Widget w", `patch Widget w {"spec":{"size":2}}`)
}

var requestLevelAudit = records(
	audit(person, "create", widgets, "requestObject: "+widget("", "size: 1")),
	audit(person, "patch", widgets, "requestObject: [{op: add, path: /spec/zone, value: b}]"),
	audit(person, "update", widgets+", subresource: scale", "requestObject: {spec: {}}"),
	audit(person, "patch", widgets, "requestObject: {spec: {size: 9}}, requestURI: '/x?dryRun=All'"),
	audit(person, "create", configMaps, "requestObject: "+configMap("a", "labels: {app: web}")),
	audit(person, "create", configMaps, "requestObject: "+configMap("b", "")),
	audit(person, "deletecollection", configMaps, "requestURI: '/x?labelSelector=app%3Dweb'"),
	audit(person, "create", "resource: pods, namespace: default, name: p, subresource: exec", ""),
	audit(person, "create", "resource: secrets, namespace: default, name: s", ""),
	audit(person, "create", "apiGroup: other.io, resource: things, name: t", "requestObject: {}"),
)

func TestOtherRequests(t *testing.T) {
	expectChanges(t, requestLevelAudit, Options{},
		"apply Widget w",
		`patch Widget w {"spec":{"zone":"b"}}`,
		`patch Widget w {"spec":{"size":0}}`,
		"apply ConfigMap default/a",
		"apply ConfigMap default/b",
		"delete ConfigMap default/a",
		"rec: skipped 1 of kinds that have no CRD under spec.crds: things.other.io",
		"rec: skipped 1 without bodies, which need the audit level RequestResponse: secrets",
	)
}

// heapProbe is the end of a stream, and notes the live heap when it is reached.
type heapProbe struct{ live *uint64 }

func (p heapProbe) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	*p.live = stats.HeapAlloc
	return 0, io.EOF
}

// readNoisy reads the sample log, and then some bytes of the cluster's own writes, ever to new objects.
// It returns how much those grew the live heap.
func readNoisy(tb testing.TB, size int) int64 {
	tb.Helper()
	log := sample(tb, "audit.jsonl")
	noise := eachLine(log, func(line []byte) string {
		if strings.Contains(string(line), `"userAgent":"kubectl`) {
			return ""
		}
		return string(line)
	})
	var before, after uint64
	parts := []io.Reader{strings.NewReader(log), heapProbe{&before}}
	for i := range size/len(noise) + 1 {
		parts = append(parts, lazy(func() string { return strings.ReplaceAll(noise, "web", fmt.Sprint("web", i)) }))
	}
	stream := io.NopCloser(io.MultiReader(append(parts, heapProbe{&after})...))
	r, err := read("rec", func() (io.ReadCloser, error) { return stream, nil }, Options{Catalog: catalog.New(), Existing: map[Key]bool{}})
	if err != nil || after == 0 || len(r.Changes) != len(auditChanges) {
		tb.Fatalf("got %v, %v", r, err)
	}
	return int64(after) - int64(before)
}

func TestOtherTrafficIsNotKept(t *testing.T) {
	if grown := readNoisy(t, 12e6); grown > 300e3 {
		t.Errorf("12 MB of other traffic grew the heap by %d bytes", grown)
	}
}

// BenchmarkHugeAuditLog reports all the memory that the Go runtime took, so run it alone.
func BenchmarkHugeAuditLog(b *testing.B) {
	const size = 500e6
	b.SetBytes(size)
	for b.Loop() {
		readNoisy(b, size)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys)/1e6, "MB-taken")
}

// lazyText is text that exists only while it is read.
type lazyText struct {
	text func() string
	rest io.Reader
}

func lazy(text func() string) io.Reader { return &lazyText{text: text} }

func (l *lazyText) Read(p []byte) (int, error) {
	if l.rest == nil {
		l.rest = strings.NewReader(l.text())
	}
	n, err := l.rest.Read(p)
	if err != nil {
		l.rest = strings.NewReader("")
	}
	return n, err
}
