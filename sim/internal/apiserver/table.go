package apiserver

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// tabulate renders objects as `kubectl get` prints them.
func (c *call) tabulate(meta metav1.ListMeta, objects ...*codec.Document) *metav1.Table {
	columns, row := c.kind.Columns, c.kind.Row
	if c.subresource == "scale" {
		columns, row = scaleColumns, scaleRow
	}
	table := &metav1.Table{ListMeta: meta, ColumnDefinitions: columns, Rows: make([]metav1.TableRow, len(objects))}
	table.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("Table"))
	for i, d := range objects {
		table.Rows[i].Cells = row(d.Object)
		switch metav1.IncludeObjectPolicy(c.request.Query.Get("includeObject")) {
		case metav1.IncludeNone:
		case metav1.IncludeObject:
			table.Rows[i].Object.Raw = d.JSON()
		default:
			table.Rows[i].Object.Raw = d.Metadata().JSON()
		}
	}
	return table
}
