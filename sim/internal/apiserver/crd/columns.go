package crd

import (
	"context"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource/tableconvertor"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var ageColumn = apiextensionsv1.CustomResourceColumnDefinition{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"}

// addColumns gives the kind the CRD's printer columns. If one does not parse, the name is all that is shown.
func (v *Version) addColumns() {
	columns := v.spec.AdditionalPrinterColumns
	if len(columns) == 0 {
		columns = []apiextensionsv1.CustomResourceColumnDefinition{ageColumn}
	}
	convertor, _ := tableconvertor.New(columns)
	var inUse sync.Mutex // a JSONPath keeps state while it runs
	table := func(obj kinds.Object) *metav1.Table {
		inUse.Lock()
		defer inUse.Unlock()
		table, err := convertor.ConvertToTable(context.Background(), obj, nil)
		if err != nil {
			return &metav1.Table{Rows: []metav1.TableRow{{Cells: []any{obj.GetName()}}}}
		}
		return table
	}
	v.Kind.Columns = table(v.Kind.New()).ColumnDefinitions
	v.Kind.Row = func(obj kinds.Object) []any { return table(obj).Rows[0].Cells }
}
