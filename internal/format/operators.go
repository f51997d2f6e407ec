package format

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
)

// Restart is the verb restart. A name alone stands for its operator.
type Restart struct {
	Operator *Text `key:"operator" doc:"The operator that is restarted. By default, the scenario's only one."`
}

func (r *Restart) decode(d decoder, n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode || input.IsNull(n) {
		return d.structure(n, reflect.ValueOf(r).Elem())
	}
	r.Operator = new(Text)
	return r.Operator.decode(d, n)
}

func (*Restart) schema() *schema {
	return &schema{AnyOf: []*schema{structSchema(reflect.TypeFor[Restart]()), {Type: []string{"string", "null"}}}}
}

// Upgrade is the verb upgrade.
type Upgrade struct {
	Operator *Text `key:"operator" doc:"The operator that is upgraded. By default, the scenario's only one."`
	To       Text  `key:"to,required" doc:"The registered operator whose code it runs from then on."`
}
