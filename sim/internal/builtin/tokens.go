package builtin

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// tokens fills each Secret of the service account token type, and deletes one whose account is missing.
type tokens struct {
	*Actor
	// removed names the account of each deleted Secret, until the account no longer lists it.
	removed map[key]string
}

func newTokens(a *Actor) controller { return tokens{a, map[key]string{}} }

func isToken(secret *corev1.Secret) bool { return secret.Type == corev1.SecretTypeServiceAccountToken }

func (c tokens) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.Secret:
		if isToken(obj) && change.Type == watch.Deleted {
			c.removed[changedKey(change)] = obj.Annotations[corev1.ServiceAccountNameKey]
			c.enqueue(changedKey(change))
		} else if isToken(obj) {
			c.enqueueChanged(change)
		}
	case *corev1.ServiceAccount:
		if change.Type == watch.Deleted {
			for _, secret := range filter(list[*corev1.Secret](c.cache, inNamespace(obj.Namespace)), isToken) {
				c.enqueue(keyOf(c.kinds.secret, secret))
			}
		}
	}
}

func (c tokens) sync(k key) (err error) {
	secret, ok := get[*corev1.Secret](c.cache, k)
	if !ok || !isToken(secret) {
		return c.unlist(k)
	}
	account, ok := get[*corev1.ServiceAccount](c.cache, key{c.kinds.serviceAccount, k.namespace, secret.Annotations[corev1.ServiceAccountNameKey]})
	switch uid := secret.Annotations[corev1.ServiceAccountUIDKey]; {
	case !ok || uid != "" && uid != string(account.UID):
		err = c.delete(k.resource, secret, metav1.DeleteOptions{})
	case len(secret.Data[corev1.ServiceAccountTokenKey]) == 0 || len(secret.Data[corev1.ServiceAccountNamespaceKey]) == 0 ||
		string(secret.Data[corev1.ServiceAccountRootCAKey]) != rootCA:
		_, err = update(c.Actor, k.resource, secret, func(s *corev1.Secret) { fillToken(s, account) })
	}
	return err
}

// unlist takes a deleted Secret off its account's list.
func (c tokens) unlist(k key) (err error) {
	isIt := func(reference corev1.ObjectReference) bool { return reference.Name == k.name }
	account, ok := get[*corev1.ServiceAccount](c.cache, key{c.kinds.serviceAccount, k.namespace, c.removed[k]})
	if ok && slices.ContainsFunc(account.Secrets, isIt) {
		_, err = update(c.Actor, c.kinds.serviceAccount, account, func(a *corev1.ServiceAccount) { a.Secrets = slices.DeleteFunc(a.Secrets, isIt) })
	}
	if err == nil {
		delete(c.removed, k)
	}
	return err
}

func fillToken(secret *corev1.Secret, account *corev1.ServiceAccount) {
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	secret.Annotations[corev1.ServiceAccountUIDKey] = string(account.UID)
	secret.Data[corev1.ServiceAccountRootCAKey] = []byte(rootCA)
	if len(secret.Data[corev1.ServiceAccountNamespaceKey]) == 0 {
		secret.Data[corev1.ServiceAccountNamespaceKey] = []byte(secret.Namespace)
	}
	if len(secret.Data[corev1.ServiceAccountTokenKey]) == 0 {
		secret.Data[corev1.ServiceAccountTokenKey] = []byte(legacyToken(secret, account))
	}
}

// legacyToken returns a JWT with the claims of a token that never expires. It is unsigned.
func legacyToken(secret *corev1.Secret, account *corev1.ServiceAccount) string {
	claims := fmt.Sprintf(`{"iss":"kubernetes/serviceaccount","%[1]snamespace":%[2]q,"%[1]ssecret.name":%[3]q,`+
		`"%[1]sservice-account.name":%[4]q,"%[1]sservice-account.uid":%[5]q,"sub":%[6]q}`,
		"kubernetes.io/serviceaccount/", secret.Namespace, secret.Name, account.Name, account.UID, "system:serviceaccount:"+account.Namespace+":"+account.Name)
	parts := []string{`{"alg":"RS256"}`, claims, "simulated"}
	for i, part := range parts {
		parts[i] = base64.RawURLEncoding.EncodeToString([]byte(part))
	}
	return strings.Join(parts, ".")
}
