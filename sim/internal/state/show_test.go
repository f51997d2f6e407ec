package state

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestLongValuesAreCutAroundTheirDifference(t *testing.T) {
	same := strings.Repeat("é", 40)
	for _, test := range []struct {
		was, is any
		want    [2]string
	}{
		{"a", "b", [2]string{`"a"`, `"b"`}},
		{"a" + same, "b" + same, [2]string{`"aéééééééééé…`, `"béééééééééé…`}},
		{same + "80", same + "81", [2]string{`…éé80"`, `…éé81"`}},
		{same + "0" + same, same + "1" + same, [2]string{`…ééé0éééééééé…`, `…ééé1éééééééé…`}},
		{same, same + "more", [2]string{`…ééé"`, `…ééémore"`}},
		{[]any{same, same}, []any{same, same, "more"}, [2]string{`[2 alike]`, `[2 alike, "more"]`}},
		{[]any{same, "a" + same, "b"}, []any{same, "b"}, [2]string{`[1 alike, "aéééééééééé…`, `[1 alike, "b"]`}},
		{nil, same, [2]string{`unset`, `"ééééééééééé…`}},
	} {
		d := Difference{Path: "data.conf", Was: test.was, Is: test.is}
		NewWithT(t).Expect([2]string{d.ShowWithin(d.Was, 12), d.ShowWithin(d.Is, 12)}).To(Equal(test.want))
	}
}
