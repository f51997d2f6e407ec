package pod

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/sandbox"
)

const (
	accountFolder = "/var/run/secrets/kubernetes.io/serviceaccount"
	token         = "made-up-token"
)

type files = map[string][]byte

func (c *container) mounts() []*sandbox.Mount {
	mounts := []*sandbox.Mount{{Path: accountFolder, Read: func() files {
		return files{"namespace": []byte(c.Pod.Namespace), "token": []byte(token), "ca.crt": deployed.Authority().Certificate}
	}}}
	for _, m := range c.spec.VolumeMounts {
		i := slices.IndexFunc(c.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name })
		if at := path.Join("/", m.MountPath); i >= 0 && at != accountFolder {
			mounts = append(mounts, &sandbox.Mount{Path: at, Read: func() files { return within(c.volume(c.Pod.Spec.Volumes[i]), m.SubPath) }})
		}
	}
	return mounts
}

func within(all files, subPath string) files {
	if subPath == "" {
		return all
	}
	part := files{}
	for name, data := range all {
		if rest, ok := strings.CutPrefix(name, subPath); ok && (rest == "" || rest[0] == '/') {
			part[strings.TrimPrefix(rest, "/")] = data
		}
	}
	return part
}

// volume returns the files that a kubelet would project now. Any other volume is an empty folder.
func (c *container) volume(v corev1.Volume) files {
	switch {
	case v.Secret != nil:
		return chosen(c.secret(v.Secret.SecretName), v.Secret.Items)
	case v.ConfigMap != nil:
		return chosen(c.configMap(v.ConfigMap.Name), v.ConfigMap.Items)
	case v.DownwardAPI != nil:
		return c.downwardFiles(v.DownwardAPI.Items)
	case v.Projected == nil:
		return nil
	}
	all := files{}
	for _, source := range v.Projected.Sources {
		switch {
		case source.Secret != nil:
			maps.Copy(all, chosen(c.secret(source.Secret.Name), source.Secret.Items))
		case source.ConfigMap != nil:
			maps.Copy(all, chosen(c.configMap(source.ConfigMap.Name), source.ConfigMap.Items))
		case source.DownwardAPI != nil:
			maps.Copy(all, c.downwardFiles(source.DownwardAPI.Items))
		case source.ServiceAccountToken != nil:
			all[source.ServiceAccountToken.Path] = []byte(token)
		}
	}
	return all
}

func chosen(data files, items []corev1.KeyToPath) files {
	if len(items) == 0 {
		return data
	}
	some := files{}
	for _, item := range items {
		if value, ok := data[item.Key]; ok {
			some[item.Path] = value
		}
	}
	return some
}

func (c *container) downwardFiles(items []corev1.DownwardAPIVolumeFile) files {
	all := files{}
	for _, item := range items {
		all[item.Path] = []byte(c.downward(item.FieldRef, item.ResourceFieldRef))
	}
	return all
}
