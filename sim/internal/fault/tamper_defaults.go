package fault

import "strings"

// serverDefaults has the values that the API server gives workloads and Services, by the
// end of their pointer. An object's creator manages them too, although it did not write them.
var serverDefaults = map[string]any{
	"/progressDeadlineSeconds": int64(600), "/revisionHistoryLimit": int64(10), "/terminationGracePeriodSeconds": int64(30), "/backoffLimit": int64(6),
	"/schedulerName": "default-scheduler", "/dnsPolicy": "ClusterFirst", "/restartPolicy": "Always", "/enableServiceLinks": true,
	"/terminationMessagePath": "/dev/termination-log", "/terminationMessagePolicy": "File", "/imagePullPolicy": "IfNotPresent", "/defaultMode": int64(0o644),
	"/timeoutSeconds": int64(1), "/periodSeconds": int64(10), "/successThreshold": int64(1), "/failureThreshold": int64(3), "/scheme": "HTTP",
	"/strategy/type": "RollingUpdate", "/updateStrategy/type": "RollingUpdate", "/maxSurge": "25%", "/maxUnavailable": "25%", "/partition": int64(0), "/podManagementPolicy": "OrderedReady",
	"/whenDeleted": "Retain", "/whenScaled": "Retain", "/volumeMode": "Filesystem",
	"/completionMode": "NonIndexed", "/podReplacementPolicy": "TerminatingOrFailed", "/manualSelector": false, "/suspend": false,
	"/sessionAffinity": "None", "/internalTrafficPolicy": "Cluster", "/protocol": "TCP",
	"/externalTrafficPolicy": "Cluster", "/allocateLoadBalancerNodePorts": true, "/parallelism": int64(1), "/completions": int64(1),
}

func isServerDefault(pointer string, value any) bool {
	for end, usual := range serverDefaults {
		if strings.HasSuffix(pointer, end) {
			return value == usual
		}
	}
	return false
}
