package kinds

import (
	"bytes"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var configMap = define(definition[*corev1.ConfigMap]{
	version: corev1.SchemeGroupVersion, resource: "configmaps", shortNames: []string{"cm"},
	validate: validateConfigMap,
	validateUpdate: func(m, old *corev1.ConfigMap, c *check) {
		if ptr.Deref(old.Immutable, false) {
			c.frozen("immutable", ptr.Deref(m.Immutable, false))
			c.frozen("data", maps.Equal(m.Data, old.Data))
			c.frozen("binaryData", maps.EqualFunc(m.BinaryData, old.BinaryData, bytes.Equal))
		}
	},
	columns: nameAndAge(number("Data", func(m *corev1.ConfigMap) int { return len(m.Data) + len(m.BinaryData) })),
})

var dataPath = field.NewPath("data")

func validateConfigMap(m *corev1.ConfigMap, c *check) {
	size := checkData(c, dataPath, m.Data) + checkData(c, field.NewPath("binaryData"), m.BinaryData)
	for _, key := range sortedKeys(m.BinaryData) {
		if _, ok := m.Data[key]; ok {
			c.invalid(dataPath.Key(key), key, "duplicate of key present in binaryData")
		}
	}
	if size > corev1.MaxSecretSize {
		c.add(field.TooLong(field.NewPath(""), "", corev1.MaxSecretSize))
	}
}

// checkData checks the keys of a ConfigMap or a Secret, and returns the size of the values.
func checkData[V string | []byte](c *check, path *field.Path, data map[string]V) int {
	size := 0
	for _, key := range sortedKeys(data) {
		c.invalid(path.Key(key), key, validation.IsConfigMapKey(key)...)
		size += len(data[key])
	}
	return size
}

func (c *check) frozen(name string, unchanged bool) {
	if !unchanged {
		c.forbidden(field.NewPath(name), "field is immutable when `immutable` is set")
	}
}
