package vary

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// A knownType is one of Kubernetes' own. The server checks far more of such a
// value, once the operator has passed it on, than a CRD's schema says.
type knownType struct {
	name string
	// marks are the properties that give the type away, and field is its usual name, for where there is no schema.
	marks []string
	field string
	// examples are valid values. The second is an edit of the first.
	examples []any
	// broken keeps Pods from running.
	broken any
	// open is set for a type whose fields are varied one by one.
	open bool
}

const (
	onLinux      = `{nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]}`
	onAMD64      = `{nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}]}`
	nowhere      = `{nodeSelectorTerms: [{matchExpressions: [{key: example.com/pool, operator: In, values: [no-such-pool]}]}]}`
	required     = `requiredDuringSchedulingIgnoredDuringExecution`
	apart        = `{preferredDuringSchedulingIgnoredDuringExecution: [{weight: 10, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {example.com/team: alpha}}}}]}`
	oneContainer = `{containers: [{name: extra, image: "example.com/extra:1"}]}`
)

// knownTypes are parsed at first use, since most programs never hunt. The first that fits counts.
var knownTypes = sync.OnceValue(func() []knownType {
	return []knownType{
		{name: "pod", marks: []string{"containers", "restartPolicy", "dnsPolicy"}, open: true, examples: parse(oneContainer)},
		{name: "container", marks: []string{"image", "name", "terminationMessagePath"}, field: "containers", open: true,
			examples: parse(`{name: extra, image: "example.com/extra:1"}`, `{name: second, image: "example.com/second:1"}`)},
		{name: "claim", marks: []string{"accessModes", "resources", "volumeMode"}, open: true,
			examples: parse(`{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`)},
		{name: "resources", marks: []string{"limits", "requests"}, field: "resources", broken: parse(`{requests: {cpu: "9000"}}`)[0],
			examples: parse(`{requests: {cpu: 300m, memory: 512Mi}, limits: {memory: 1Gi}}`, `{requests: {cpu: 600m, memory: 768Mi}}`)},
		{name: "affinity", marks: []string{"nodeAffinity", "podAntiAffinity"}, field: "affinity", broken: parse(`{nodeAffinity: {` + required + `: ` + nowhere + `}}`)[0],
			examples: parse(`{nodeAffinity: {`+required+`: `+onLinux+`}}`, `{podAntiAffinity: `+apart+`}`)},
		{name: "node or pod affinity", marks: []string{required},
			examples: parse(`{`+required+`: `+onLinux+`}`, `{`+required+`: `+onAMD64+`}`, apart)},
		{name: "toleration", marks: []string{"effect", "tolerationSeconds"}, field: "tolerations",
			examples: parse(`{key: example.com/pool, operator: Equal, value: alpha, effect: NoSchedule}`, `{key: example.com/pool, operator: Equal, value: bravo, effect: NoSchedule}`)},
		{name: "variable", marks: []string{"name", "value", "valueFrom"}, field: "env", open: true,
			examples: parse(`{name: ALPHA, value: "1"}`, `{name: BRAVO, value: "2"}`)},
		{name: "variables", marks: []string{"configMapRef", "secretRef", "prefix"}, field: "envfrom",
			examples: parse(`{configMapRef: {name: alpha, optional: true}}`, `{configMapRef: {name: bravo, optional: true}}`)},
		{name: "volume", marks: []string{"name", "emptyDir", "hostPath"}, field: "volumes", open: true,
			examples: parse(`{name: scratch, emptyDir: {}}`, `{name: cache, emptyDir: {medium: Memory}}`)},
		{name: "volume source", marks: []string{"emptyDir", "hostPath", "nfs"}, examples: parse(`{emptyDir: {}}`, `{emptyDir: {medium: Memory}}`)},
		{name: "volume mount", marks: []string{"mountPath", "subPath"}, field: "volumemounts", open: true,
			examples: parse(`{name: scratch, mountPath: /scratch}`)},
		{name: "probe", marks: []string{"httpGet", "periodSeconds"},
			examples: parse(`{httpGet: {path: /alpha, port: 8081}, periodSeconds: 20}`, `{tcpSocket: {port: 8081}, periodSeconds: 15}`)},
		{name: "lifecycle", marks: []string{"postStart", "preStop"},
			examples: parse(`{preStop: {exec: {command: [sleep, "1"]}}}`, `{preStop: {exec: {command: [sleep, "2"]}}}`)},
		{name: "security context", marks: []string{"runAsUser", "seLinuxOptions"}, field: "securitycontext",
			examples: parse(`{runAsUser: 1001, runAsNonRoot: true}`, `{runAsUser: 1002}`)},
		{name: "spread", marks: []string{"maxSkew", "topologyKey"},
			examples: parse(`{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}`, `{maxSkew: 2, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}`)},
		{name: "selector", marks: []string{"matchLabels", "matchExpressions"},
			examples: parse(`{matchLabels: {example.com/team: alpha}}`, `{matchExpressions: [{key: example.com/team, operator: DoesNotExist}]}`)},
		{name: "container port", marks: []string{"containerPort", "hostPort"}, open: true,
			examples: parse(`{name: alpha, containerPort: 8081, protocol: TCP}`, `{name: bravo, containerPort: 8082, protocol: TCP}`)},
		{name: "service port", marks: []string{"port", "targetPort", "nodePort", "appProtocol"}, open: true,
			examples: parse(`{name: alpha, port: 8081, protocol: TCP}`, `{name: bravo, port: 8082, protocol: TCP}`)},
		{name: "strategy", marks: []string{"rollingUpdate", "type"},
			examples: parse(`{type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}`, `{type: RollingUpdate}`)},
		{name: "host alias", marks: []string{"hostnames", "ip"},
			examples: parse(`{ip: 192.0.2.1, hostnames: [alpha.example.com]}`, `{ip: 192.0.2.2, hostnames: [bravo.example.com]}`)},
		{name: "DNS", marks: []string{"nameservers", "searches"}, examples: parse(`{searches: [alpha.example.com]}`, `{searches: [bravo.example.com]}`)},
	}
})

// common names the fields that are added to an open type, and removed from it.
var common = []string{
	"affinity", "annotations", "args", "env", "imagepullpolicy", "initcontainers", "labels", "nodeselector", "readinessprobe",
	"resources", "securitycontext", "tolerations", "volumemounts", "volumes",
}

func isCommon(p place) bool { return slices.Contains(common, p.name) }

// recognise returns the type at a place, or nil. The value is nil if there is none yet.
func recognise(p place, value any) *knownType {
	_, isObject := value.(tree)
	for i, known := range knownTypes() {
		lacks := func(mark string) bool { _, has := p.schema.Properties[mark]; return !has }
		switch {
		case p.field == "spec":
		case known.name == "resources" && holdsStorage(p, value):
		case !slices.ContainsFunc(known.marks, lacks), isObject && len(p.schema.Properties) == 0 && !p.isMap() && p.name == known.field:
			return &knownTypes()[i]
		}
	}
	return nil
}

// holdsStorage reports whether some resources are a claim's and not a container's.
func holdsStorage(p place, value any) bool {
	resources, _ := value.(tree)
	requests, _ := resources["requests"].(tree)
	return requests["storage"] != nil || p.outer != nil && slices.Contains(p.outer.names(nil), "accessModes")
}

func parse(texts ...string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		var value tree
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			panic(fmt.Sprintf("the example %s: %v", text, err))
		}
		values[i] = value
	}
	return values
}
