package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
)

// A digest sums up what a scenario says and reads, so that shards of different versions of it are not merged.
// Comments, line ends, the order of keys and the scenario's own folder do not change it.
type digest struct{ hash hash.Hash }

func newDigest() digest { return digest{sha256.New()} }

func (d digest) add(values ...any) {
	if err := json.NewEncoder(d.hash).Encode(values); err != nil {
		panic(fmt.Sprintf("what was read from a file has no JSON form: %v", err))
	}
}

func (d digest) addObjects(objects []input.Object) {
	for _, object := range objects {
		d.add(object.Object)
	}
}

func (d digest) addDocument(document *yaml.Node) {
	value, _ := input.Value("", document) // it fails only in a part that the format ignores
	d.add(value)
}

func (d digest) String() string { return hex.EncodeToString(d.hash.Sum(nil)[:8]) }
