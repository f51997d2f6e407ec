package launch

import "testing"

func TestAFolderWithNoGoFileHoldsNoMain(t *testing.T) {
	for path, want := range map[string]bool{".": true, "legacy.go": true, "testdata": false, "gone": false, "gone.go": false} {
		if isGo(path) != want {
			t.Errorf("isGo(%q) is not %t", path, want)
		}
	}
}
