package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/input"
)

// Where kubebuilder keeps the manifests.
const (
	crdFolder    = "config/crd/bases"
	sampleFolder = "config/samples"
	webhookFile  = "config/webhook/manifests.yaml"
	roleFile     = "config/rbac/role.yaml"
)

// A cluster is what the project's manifests say about the cluster that it needs.
// Its paths are relative to the project.
type cluster struct {
	CRDs, Webhooks, RBAC []string
	// Namespace is the only one that the operator may act in, or empty.
	Namespace string
	// Samples are in the order in which to apply them.
	Samples []sample

	definitions map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition
}

// A reader adds one kind of manifest to a cluster.
type reader func(*project, *cluster) error

func (p *Plan) readCluster(project *project) (*cluster, error) {
	c := &cluster{definitions: map[schema.GroupKind]*apiextensionsv1.CustomResourceDefinition{}}
	for _, read := range []reader{p.readCRDs, p.addStandIns, p.readWebhooks, p.readRole, p.readSamples} {
		if err := read(project, c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (p *Plan) readCRDs(project *project, c *cluster) error {
	if project.has(crdFolder) {
		objects, err := input.Objects(project.path(crdFolder))
		if err != nil {
			return fmt.Errorf("%w; `make manifests` writes the CRDs", err)
		}
		for _, obj := range objects {
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, crd); err != nil {
				return obj.Place().Wrap(err)
			}
			c.definitions[schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd
		}
		c.CRDs = []string{crdFolder}
	}
	for _, r := range project.Resources {
		if r.API != nil && !c.defines(r.Kind) {
			return fmt.Errorf("%s has no CRD for %s; run `make manifests` first", project.path(crdFolder), r.Kind)
		}
	}
	return nil
}

// defines goes by the kind alone, since a group can be renamed without PROJECT knowing.
func (c *cluster) defines(kind string) bool {
	for defined := range c.definitions {
		if defined.Kind == kind {
			return true
		}
	}
	return false
}

// addStandIns writes a CRD with no schema for each kind that belongs to another
// project, since a manager does not start while a kind that it watches is missing.
func (p *Plan) addStandIns(project *project, c *cluster) error {
	for _, r := range project.Resources {
		kind := r.groupKind()
		path := fmt.Sprintf("%s/crds/%s.yaml", home, fileName(kind.Group, kind.Kind))
		if !r.External || c.definitions[kind] != nil || slices.Contains(c.CRDs, path) {
			continue
		}
		if r.Plural == "" {
			guess, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(r.Version))
			r.Plural = guess.Resource
		}
		r.Group = kind.Group
		content, err := render("crd.yaml.tmpl", r)
		if err != nil {
			return err
		}
		p.add(path, content)
		p.note("%s belongs to another project. %s stands in for its CRD; put the real one there.", kind, path)
		c.CRDs = append(c.CRDs, path)
	}
	return nil
}

func (p *Plan) readWebhooks(project *project, c *cluster) error {
	if project.has(webhookFile) {
		c.Webhooks = []string{webhookFile}
		_, err := input.Objects(project.path(webhookFile))
		return err
	}
	if slices.ContainsFunc(project.Resources, resource.hasAdmission) {
		return fmt.Errorf("PROJECT has webhooks, but %s is missing; run `make manifests` first", project.path(webhookFile))
	}
	return nil
}

func (p *Plan) readRole(project *project, c *cluster) error {
	if !project.has(roleFile) {
		p.note("There is no %s, so the test does not check permissions.", roleFile)
		return nil
	}
	roles, err := input.Objects(project.path(roleFile))
	if err != nil {
		return err
	}
	c.RBAC = []string{roleFile}
	if !slices.ContainsFunc(roles, func(role input.Object) bool { return role.GetKind() == "ClusterRole" }) || project.Namespaced {
		for _, role := range roles {
			c.Namespace = cmp.Or(c.Namespace, role.GetNamespace())
		}
	}
	return nil
}

// fileName joins words into a name that is safe in any folder.
func fileName(words ...string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(strings.Join(words, "_")))
}
