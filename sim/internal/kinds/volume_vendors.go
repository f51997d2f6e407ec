package kinds

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// requiredOfSource are the fields that each type of volume must have, in a Pod and in a PersistentVolume alike.
var requiredOfSource = map[string][]string{
	"awsElasticBlockStore": {"volumeID"},
	"azureDisk":            {"diskName", "diskURI"},
	"azureFile":            {"secretName", "shareName"},
	"cephfs":               {"monitors"},
	"cinder":               {"volumeID"},
	"csi":                  {"driver", "volumeHandle"},
	"flexVolume":           {"driver"},
	"gcePersistentDisk":    {"pdName"},
	"gitRepo":              {"repository"},
	"glusterfs":            {"endpoints", "path"},
	"hostPath":             {"path"},
	"iscsi":                {"targetPortal", "iqn"},
	"local":                {"path"},
	"nfs":                  {"server", "path"},
	"photonPersistentDisk": {"pdID"},
	"portworxVolume":       {"volumeID"},
	"quobyte":              {"registry", "volume"},
	"rbd":                  {"monitors", "image"},
	"scaleIO":              {"gateway", "system", "volumeName"},
	"storageos":            {"volumeName"},
	"vsphereVolume":        {"volumePath"},
}

// sourcePaths are the names under which the real server blames a source, where that is not its own.
var sourcePaths = map[string]string{"gcePersistentDisk": "persistentDisk"}

// requiredSourceFields takes a pointer to a VolumeSource or a PersistentVolumeSource.
func (c *check) requiredSourceFields(path *field.Path, sources any) {
	for name, source := range fieldsByJSONName(reflect.ValueOf(sources).Elem()) {
		if source.IsNil() {
			continue
		}
		var missing field.ErrorList
		for member, value := range fieldsByJSONName(source.Elem()) {
			if slices.Contains(requiredOfSource[name], member) && value.Len() == 0 {
				missing = append(missing, field.Required(path.Child(cmp.Or(sourcePaths[name], name), member), ""))
			}
		}
		c.addSorted(missing)
	}
}

func fieldsByJSONName(value reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for i := range value.NumField() {
			if name, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ","); name != "" && !yield(name, value.Field(i)) {
				return
			}
		}
	}
}

func (c *check) hostPath(path *field.Path, source *corev1.HostPathVolumeSource) {
	c.optionalText(path.Child("path"), source.Path, noBacksteps)
	nilOrOneOf(c, path.Child("type"), source.Type, corev1.HostPathUnset, corev1.HostPathBlockDev, corev1.HostPathCharDev,
		corev1.HostPathDirectory, corev1.HostPathDirectoryOrCreate, corev1.HostPathFile, corev1.HostPathFileOrCreate, corev1.HostPathSocket)
}

func (c *check) fibreChannel(path *field.Path, source *corev1.FCVolumeSource) {
	if (len(source.TargetWWNs) == 0) == (len(source.WWIDs) == 0) {
		c.required(path.Child("targetWWNs"), "must specify either targetWWNs or wwids, but not both")
	} else if len(source.TargetWWNs) > 0 && source.Lun == nil {
		c.required(path.Child("lun"), "lun is required if targetWWNs is specified")
	}
}

func csiDriverName(name string) []string { return validation.IsDNS1123Subdomain(strings.ToLower(name)) }
