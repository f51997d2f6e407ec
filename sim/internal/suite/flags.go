package suite

import (
	"maps"
	"slices"
	"strings"
)

// flags are those of kube-apiserver or etcd, with all their values.
type flags map[string][]string

func parseFlags(args []string) flags {
	given := flags{}
	for _, arg := range args {
		if name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "="); name != "" {
			given[name] = append(given[name], value)
		}
	}
	return given
}

func (f flags) last(name string) string {
	if values := f[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// etcd is empty for etcd's own flags.
func (f flags) etcd() string { return f.last("etcd-servers") }

func (f flags) disables(plugin string) bool {
	return slices.Contains(strings.Split(strings.Join(f["disable-admission-plugins"], ","), ","), plugin)
}

// plumbing are the flags that change no answer, or that are honoured whatever their value.
var plumbing = []string{
	"advertise-address", "bind-address", "cert-dir", "client-ca-file", "etcd-servers", "insecure-bind-address", "insecure-port", "secure-port",
	"service-account-issuer", "service-account-key-file", "service-account-signing-key-file", "v", "vmodule", "profiling",
}

// honoured has the values that the simulated server follows, of the other flags.
var honoured = flags{
	"allow-privileged":          {"true", ""},
	"authorization-mode":        {"RBAC"},
	"disable-admission-plugins": {"ServiceAccount", ""},
	"service-cluster-ip-range":  {"10.0.0.0/24"},
}

// unhonoured returns the flags that would make a real server behave otherwise.
func (f flags) unhonoured() []string {
	var left []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		for _, value := range f[name] {
			if !slices.Contains(plumbing, name) && !slices.Contains(honoured[name], value) {
				left = append(left, strings.TrimSuffix("--"+name+"="+value, "="))
			}
		}
	}
	return left
}
