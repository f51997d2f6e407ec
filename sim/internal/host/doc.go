// Package host starts operators inside a run, and shows the scheduler what they do.
//
// A plain process is seen through its transport alone. A controller-runtime
// manager is also hooked, without touching the user's code or queues: each
// notification of a handler waits until the scheduler delivers it, and each
// reconcile until the scheduler starts it.
//
// The package also tames the process-wide state of the Kubernetes libraries that
// would hang or crash a bubble, or make two runs of one seed differ. That is why
// a process makes one run at a time.
//
// Four stand-ins spare the libraries work, and tests hold each to its library. docs/performance.md has the method.
//
//   - A cached object is compared with its copy as memory. With reflect.DeepEqual, the benchmark's campaign
//     takes 2% longer, JobSet's 3% and KubeRay's 1%.
//   - A hooked informer's JSON events are decoded in one go. With client-go's stream decoder, the benchmark's
//     takes 12% longer, and the other two 4%.
//   - A manager's client decodes a custom object in one go too. Without that, the benchmark's takes 3% longer, and the other two 1%.
//   - A manager's admission webhook is handed its review as a value. With the JSON to decode, JobSet's and
//     KubeRay's take 3% longer. The benchmark's operator has no webhook.
package host
