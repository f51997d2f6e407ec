package expression

import (
	"context"
	"errors"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/labels"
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

func (s *Selector) picks(object item) bool {
	return (s.Name == "" || s.Name == object.Name) && (s.Namespace == "" || object.Namespace == "" || s.Namespace == object.Namespace) &&
		(len(s.Labels) == 0 || labels.SelectorFromValidatedSet(s.Labels).Matches(labels.Set(object.GetLabels())))
}

// cluster is the value of the variable of that name, for one moment of one run.
type cluster struct {
	*snapshot
	ctx     context.Context
	catalog *catalog.Catalog
	subject client.ObjectKey      // of the evaluation under way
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
	items, err := c.read(kind, client.ObjectKey{Namespace: namespace})
	if err != nil {
		return types.WrapErr(err)
	}
	key := [2]string{kind, namespace}
	if c.listed[key] == nil {
		contents := make([]any, len(items))
		for i := range items {
			contents[i] = items[i].Object
		}
		c.listed[key] = types.DefaultTypeAdapter.NativeToValue(contents)
	}
	return c.listed[key]
}

func (c *cluster) get(kind, namespace, name string) ref.Val {
	items, err := c.read(kind, client.ObjectKey{Namespace: namespace, Name: name})
	switch {
	case err != nil:
		return types.WrapErr(err)
	case len(items) == 0 || name == "":
		return types.NullValue
	}
	return types.DefaultTypeAdapter.NativeToValue(items[0].Object)
}

func (c *cluster) read(kindName string, key client.ObjectKey) ([]item, error) {
	kind, err := c.catalog.Named(kindName)
	if err != nil {
		return nil, err
	}
	t, err := c.table(c.ctx, kind)
	if err != nil {
		return nil, err
	}
	return t.read(key, c.subject), nil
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
