package kinds

import (
	"bytes"
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var secret = define(definition[*corev1.Secret]{
	version: corev1.SchemeGroupVersion, resource: "secrets",
	defaults: defaultSecret,
	validate: func(s *corev1.Secret, c *check) {
		if checkData(c, dataPath, s.Data) > corev1.MaxSecretSize {
			c.add(field.TooLong(dataPath, "", corev1.MaxSecretSize))
		}
		c.secretOfType(s)
	},
	validateUpdate: func(s, old *corev1.Secret, c *check) {
		immutable(c, field.NewPath("type"), s.Type, old.Type)
		if ptr.Deref(old.Immutable, false) {
			c.frozen("immutable", ptr.Deref(s.Immutable, false))
			c.frozen("data", maps.EqualFunc(s.Data, old.Data, bytes.Equal))
		}
	},
	fields: func(s *corev1.Secret) fields.Set { return fields.Set{"type": string(s.Type)} },
	columns: nameAndAge(
		text("Type", func(s *corev1.Secret) string { return string(s.Type) }),
		number("Data", func(s *corev1.Secret) int { return len(s.Data) }),
	),
})

func defaultSecret(s *corev1.Secret) {
	fill(&s.Type, corev1.SecretTypeOpaque)
	if s.StringData == nil {
		return
	}
	for key, value := range s.StringData {
		put(&s.Data, key, []byte(value))
	}
	s.StringData = nil
}

func (c *check) secretOfType(s *corev1.Secret) {
	switch s.Type {
	case corev1.SecretTypeServiceAccountToken:
		c.requiredText(metaPath.Child("annotations").Key(corev1.ServiceAccountNameKey), s.Annotations[corev1.ServiceAccountNameKey])
	case corev1.SecretTypeDockercfg:
		c.jsonKey(s, corev1.DockerConfigKey)
	case corev1.SecretTypeDockerConfigJson:
		c.jsonKey(s, corev1.DockerConfigJsonKey)
	case corev1.SecretTypeBasicAuth:
		c.anyKey(s, corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey)
	case corev1.SecretTypeSSHAuth:
		c.requiredText(dataPath.Key(corev1.SSHAuthPrivateKey), string(s.Data[corev1.SSHAuthPrivateKey]))
	case corev1.SecretTypeTLS:
		c.anyKey(s, corev1.TLSCertKey)
		c.anyKey(s, corev1.TLSPrivateKeyKey)
	}
}

// anyKey requires one of the keys, though its value may be empty.
func (c *check) anyKey(s *corev1.Secret, keys ...string) bool {
	for _, key := range keys {
		if _, ok := s.Data[key]; ok {
			return true
		}
	}
	for _, key := range keys {
		c.required(dataPath.Key(key), "")
	}
	return false
}

func (c *check) jsonKey(s *corev1.Secret, key string) {
	if !c.anyKey(s, key) {
		return
	}
	if err := json.Unmarshal(s.Data[key], &map[string]json.RawMessage{}); err != nil {
		c.invalid(dataPath.Key(key), "<secret contents redacted>", err.Error())
	}
}
