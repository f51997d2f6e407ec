package expression

import (
	"context"
	"errors"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

var clusterType = cel.OpaqueType("Cluster")

// A Selector picks objects. An empty field matches anything.
type Selector struct {
	Kind            catalog.Kind
	Namespace, Name string
	Labels          map[string]string
}

// cluster is the value of the variable of that name, for one moment of one run.
type cluster struct {
	ctx     context.Context
	reader  client.Reader
	catalog *catalog.Catalog
	listed  map[[2]string]ref.Val // by kind and namespace, as an expression may ask in a loop
}

func clusterFunctions() []cel.EnvOption {
	objects, text := cel.ListType(cel.DynType), cel.StringType
	return []cel.EnvOption{
		cel.Variable("cluster", clusterType),
		cel.Function("list",
			cel.MemberOverload("cluster_list", []*cel.Type{clusterType, text}, objects, bind((*cluster).list)),
			cel.MemberOverload("cluster_list_namespace", []*cel.Type{clusterType, text, text}, objects, bind((*cluster).list))),
		cel.Function("get",
			cel.MemberOverload("cluster_get", []*cel.Type{clusterType, text, text, text}, cel.DynType, bind((*cluster).get))),
	}
}

// bind makes a method of cluster a CEL function. Arguments that were left out are empty.
func bind(method func(c *cluster, kind, namespace, name string) ref.Val) cel.OverloadOpt {
	return cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		var texts [3]string
		for i, arg := range args[1:] {
			texts[i], _ = arg.Value().(string)
		}
		c, _ := args[0].(*cluster)
		return method(c, texts[0], texts[1], texts[2])
	})
}

func (c *cluster) list(kind, namespace, _ string) ref.Val {
	key := [2]string{kind, namespace}
	if c.listed[key] == nil {
		objects, err := c.named(kind, Selector{Namespace: namespace})
		if err != nil {
			return types.WrapErr(err)
		}
		contents := make([]any, len(objects))
		for i := range objects {
			contents[i] = objects[i].Object
		}
		c.listed[key] = types.DefaultTypeAdapter.NativeToValue(contents)
	}
	return c.listed[key]
}

func (c *cluster) get(kind, namespace, name string) ref.Val {
	objects, err := c.named(kind, Selector{Namespace: namespace, Name: name})
	switch {
	case err != nil:
		return types.WrapErr(err)
	case len(objects) == 0 || name == "":
		return types.NullValue
	}
	return types.DefaultTypeAdapter.NativeToValue(objects[0].Object)
}

func (c *cluster) named(kind string, selector Selector) (objects []unstructured.Unstructured, err error) {
	if selector.Kind, err = c.catalog.Named(kind); err != nil {
		return nil, err
	}
	return c.find(selector)
}

// find finds none of a kind whose CRD a later step applies.
func (c *cluster) find(selector Selector) ([]unstructured.Unstructured, error) {
	list := new(unstructured.UnstructuredList)
	list.SetGroupVersionKind(selector.Kind.GroupVersion().WithKind(selector.Kind.Kind + "List"))
	err := c.reader.List(c.ctx, list, client.InNamespace(selector.Namespace), client.MatchingLabels(selector.Labels))
	if err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	var found []unstructured.Unstructured
	for _, object := range list.Items {
		if selector.Name == "" || object.GetName() == selector.Name {
			found = append(found, object)
		}
	}
	return found, nil
}

func (*cluster) ConvertToNative(reflect.Type) (any, error) {
	return nil, errors.New("the cluster cannot be converted")
}

func (*cluster) ConvertToType(ref.Type) ref.Val {
	return types.NewErr("the cluster cannot be converted")
}
func (c *cluster) Equal(other ref.Val) ref.Val { return types.Bool(other == ref.Val(c)) }
func (*cluster) Type() ref.Type                { return clusterType }
func (c *cluster) Value() any                  { return c }
