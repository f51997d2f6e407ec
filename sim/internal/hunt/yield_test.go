package hunt

import "testing"

func TestMixesAreMeagreOnlyOnceFewOfTheLatestAreNovel(t *testing.T) {
	var y yield
	for i := range yieldSpan {
		if y.meagre() {
			t.Fatalf("meagre after %d mixes", i)
		}
		y.add(i < fewestNovel)
	}
	if y.meagre() {
		t.Fatal("meagre with just enough novel mixes")
	}
	if y.add(false); !y.meagre() {
		t.Error("not meagre once the first novel mix is out of the span")
	}
}
