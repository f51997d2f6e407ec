package rbac

import (
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
)

// A User is whoever makes a request.
type User struct {
	authenticationv1.UserInfo
	// Operator, if set, names the operator under test whose account this is.
	Operator string
}

// Admin returns the user who may do anything.
func Admin() User { return Named("admin", user.SystemPrivilegedGroup) }

// Named returns a user who has been authenticated. With no groups given, it has those that its name implies.
func Named(name string, groups ...string) User {
	if len(groups) == 0 {
		if namespace, _, err := serviceaccount.SplitUsername(name); err == nil {
			groups = serviceaccount.MakeGroupNames(namespace)
		}
	}
	everyone := user.AllAuthenticated
	if name == user.Anonymous {
		everyone = user.AllUnauthenticated
	}
	if !slices.Contains(groups, everyone) && !slices.Contains(groups, user.AllUnauthenticated) {
		groups = append(slices.Clip(groups), everyone)
	}
	return User{UserInfo: authenticationv1.UserInfo{Username: name, Groups: groups}}
}

// Component returns the user of one of the cluster's own programs, such as "system:node:node-1".
func Component(name string) User {
	if strings.HasPrefix(name, "system:node:") {
		return Named(name, user.NodesGroup)
	}
	return Named(name)
}

// is says whether a binding's subject stands for the user. An account with no namespace is in the binding's.
func (u User) is(subject rbacv1.Subject, bindingNamespace string) bool {
	switch subject.Kind {
	case rbacv1.UserKind:
		return subject.Name == u.Username
	case rbacv1.GroupKind:
		return slices.Contains(u.Groups, subject.Name)
	}
	if subject.Namespace != "" {
		bindingNamespace = subject.Namespace
	}
	return serviceaccount.MatchesUsername(bindingNamespace, subject.Name, u.Username)
}
