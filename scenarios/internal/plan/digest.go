package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
)

// A digest sums up what a scenario says and reads, so that shards of different versions of it are not merged.
// Comments, line ends, the order of keys and the scenario's own folder do not change it.
// The zero value sums up nothing, at no cost.
type digest struct{ hash hash.Hash }

// Digest sums up the scenario and the files that it reads, as they are now. Only shards need that, so it reads them again.
func (p *Plan) Digest() (string, error) {
	scenarios, err := format.Read(p.File)
	if err != nil {
		return "", err
	}
	d := digest{sha256.New()}
	for _, s := range scenarios {
		if p.Pick == "" || p.Pick == s.Metadata.Name {
			if _, err := build(p.given, s, d); err != nil {
				return "", err
			}
		}
	}
	return hex.EncodeToString(d.hash.Sum(nil)[:8]), nil
}

func (d digest) add(values ...any) {
	if d.hash == nil {
		return
	}
	if err := json.NewEncoder(d.hash).Encode(values); err != nil {
		panic(fmt.Sprintf("what was read from a file has no JSON form: %v", err))
	}
}

func (d digest) addObjects(objects []input.Object) {
	for _, object := range objects {
		d.add(object.Object)
	}
}

func (d digest) addFiles(paths []string) {
	if d.hash != nil {
		objects, _ := input.Objects(paths...) // the campaign says what is wrong with these
		d.addObjects(objects)
	}
}

func (d digest) addDocument(document *yaml.Node) {
	if d.hash != nil {
		value, _ := input.Value("", document) // it fails only in a part that the format ignores
		d.add(value)
	}
}
