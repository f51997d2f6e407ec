//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// A generator draws one step of a sequence.
type generator struct {
	t *rapid.T
	*pair
}

// pick draws evenly. rapid favours small numbers, which would starve the end of a long list.
func pick[T any](g generator, label string, options ...T) T {
	bits := 0
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 10, 10).Draw(g.t, label) {
		if bits *= 2; bit {
			bits++
		}
	}
	return options[bits*len(options)>>10]
}

// oneIn is true once in n times, and shrinks to false.
func (g generator) oneIn(n int, label string) bool {
	return pick(g, label, append(make([]bool, n-1), true)...)
}

func (g generator) step() {
	pick(g, "verb",
		g.get, g.list, g.create, g.create, g.update, g.update, g.replace, g.patch, g.patch, g.patch, g.jsonPatch,
		g.apply, g.apply, g.apply, g.subresource, g.subresource, g.subresource, g.delete, g.delete, g.rarity,
	)()
}

func (g generator) rarity() {
	pick(g, "rarity", g.deleteCollection, g.generateName, g.action, g.action)()
}

func (g generator) someName() string { return g.name(pick(g, "name", "a", "a", "a", "b", "b", "c")) }

func (g generator) someVersion() string {
	return pick(g, "version", append([]string{g.subject.apiVersion()}, g.subject.OtherVersions...)...)
}

func (g generator) edit() object {
	lists := [][]object{g.subject.Edits, g.subject.Edits, shared.Metadata, g.subject.podEdits, g.subject.Subresources["status"]}
	lists = slices.DeleteFunc(lists, func(list []object) bool { return len(list) == 0 })
	return pick(g, "edit", pick(g, "edits", lists...)...)
}

func (g generator) someManifest(name string) object {
	edits := make([]object, pick(g, "count", 0, 1, 1, 2))
	for i := range edits {
		edits[i] = g.edit()
	}
	return g.manifest(name, edits...)
}

// alias draws one of the values of a class that the servers have shown, most often the latest.
func (g generator) alias(class string) string {
	latest := g.real.aliases.counts[class]
	return fmt.Sprintf("%s-%d", class, max(1, latest-pick(g, class, 0, 0, 1, 2)))
}

// write sends a write, in one of the versions and encodings, and with options.
func (g generator) write(r request) {
	r.query = url.Values{"fieldManager": {pick(g, "manager", "alice", "alice", "bob", "carol", "")}}
	if g.oneIn(10, "dry run") {
		r.query.Set("dryRun", "All")
	}
	if g.oneIn(5, "field validation") {
		r.query.Set("fieldValidation", pick(g, "directive", "Strict", "Strict", "Ignore", "Warn"))
	}
	if r.contentType == applyPatch && g.oneIn(3, "force") {
		r.query.Set("force", "true")
	}
	if g.subject.builtIn() && r.contentType == asJSON && g.oneIn(3, "protobuf") {
		r.contentType, r.accept = asProtobuf, asProtobuf
	}
	g.compare(g.inSomeVersion(r))
}

func (g generator) inSomeVersion(r request) request {
	base, version := g.subject.apiVersion(), g.someVersion()
	r.path = strings.Replace(r.path, base, version, 1)
	if body, ok := r.body.(object); ok && (body["apiVersion"] == base || r.onto != nil && strings.HasPrefix(r.onto.key, base)) {
		r.body = maps.Clone(body)
		r.body.(object)["apiVersion"] = version
	}
	return r
}

func (g generator) get() {
	accept := pick(g, "accept", "", asMetadata, asTable)
	g.compare(g.inSomeVersion(request{method: http.MethodGet, path: g.target(g.someName()), accept: accept}))
}

func (g generator) someSelectors() url.Values {
	query := g.mine(pick(g, "labels", nil, nil, []string{"tier=web"}, []string{"tier notin (db)"}, []string{"!tier"})...)
	if g.oneIn(2, "by field") {
		common := []string{"metadata.name=" + g.name("a"), "metadata.name!=" + g.name("a"), "spec.unknown=1"}
		query.Set("fieldSelector", pick(g, "fields", append(common, g.subject.FieldSelectors...)...))
	}
	return query
}

func (g generator) list() {
	r := request{method: http.MethodGet, path: g.collection(), query: g.someSelectors(), accept: pick(g, "accept", "", "", asMetadataList, asTable)}
	// Whether a last page is followed by an empty one depends on other pairs' objects.
	if !g.subject.ClusterScoped && g.oneIn(2, "paged") {
		r.query.Set("limit", strconv.Itoa(pick(g, "limit", 1, 2)))
		if g.oneIn(2, "unselected") {
			r.query.Del("labelSelector")
		}
	}
	for r = g.inSomeVersion(r); ; {
		token := at[string](g.compare(r).Body, "metadata", "continue")
		if token == "" {
			return
		}
		r.query.Set("continue", token)
	}
}

func (g generator) create() { g.write(post(g.collection(), g.someManifest(g.someName()))) }

// generateName deletes its object again, since random names would list in different orders.
func (g generator) generateName() {
	created := g.compare(post(g.collection(), g.manifest("", nested(object{"generateName": "zz-generated-", "labels": nil}, "metadata"))))
	target := g.target(at[string](created.Body, "metadata", "name"))
	if g.compare(request{method: http.MethodDelete, path: target}); created.Code == http.StatusCreated {
		g.compare(patch(target, mergePatch, nested(object{"finalizers": nil}, "metadata")))
	}
}

// replace is an update that was not based on a read.
func (g generator) replace() {
	name := g.someName()
	g.write(request{method: http.MethodPut, path: g.target(name), contentType: asJSON, body: g.someManifest(name)})
}

func (g generator) update() {
	name := g.someName()
	g.readAndWrite(g.target(name), g.edit())
}

// readAndWrite puts back an edited object: mostly a fresh one, and sometimes one from an earlier answer.
func (g generator) readAndWrite(target string, edit object) {
	read := g.compare(request{method: http.MethodGet, path: target})
	if read.Code != http.StatusOK {
		return
	}
	key := keyOf(read.Body)
	index := max(0, len(g.real.seen[key])-pick(g, "staleness", 1, 1, 1, 1, 2, 4))
	g.write(request{method: http.MethodPut, path: target, contentType: asJSON, body: edit, onto: &sighting{key, index}})
}

func (g generator) patch() { g.patchWith(g.target(g.someName()), g.edit()) }

func (g generator) patchWith(target string, edit object) {
	if g.oneIn(8, "optimistic lock") {
		edit = maps.Clone(edit)
		edit["metadata"] = object{"resourceVersion": g.alias("version")}
	}
	g.write(patch(target, pick(g, "patch type", mergePatch, mergePatch, strategicPatch), edit))
}

func (g generator) jsonPatch() {
	operation := func(op, path string, value any) object { return object{"op": op, "path": path, "value": value} }
	options := []object{
		operation("add", "/metadata/labels/tier", "web"),
		operation("replace", "/metadata/labels/tier", "db"),
		operation("remove", "/metadata/labels/tier", nil),
		operation("test", "/metadata/labels/tier", "web"),
		operation("test", "/metadata/uid", g.alias("uid")),
		operation("add", "/metadata/finalizers", []string{"example.com/hold"}),
		operation("remove", "/metadata/finalizers/0", nil),
		operation("add", "/metadata/annotations/a~1b", "c"),
		operation("replace", "/spec/replicas", 4),
	}
	g.write(patch(g.target(g.someName()), jsonPatch, []object{pick(g, "first", options...), pick(g, "second", options...)}))
}

func (g generator) apply() {
	name := g.someName()
	body := g.someManifest(name)
	if g.oneIn(3, "partial") {
		body = merged(g.identity(name), g.edit())
	}
	g.write(patch(g.target(name), applyPatch, body))
}

func (g generator) subresource() {
	if len(g.subject.Subresources) == 0 {
		g.patch()
		return
	}
	name, subresource := g.someName(), pick(g, "subresource", slices.Sorted(maps.Keys(g.subject.Subresources))...)
	target, edit := path.Join(g.target(name), subresource), pick(g, "edit", g.subject.Subresources[subresource]...)
	identity := g.identity(name)
	if subresource == "scale" {
		identity = object{"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": object{"name": name}}
	} else if g.oneIn(5, "misplaced edit") {
		edit = g.edit()
	}
	pick(g, "how",
		func() { g.patchWith(target, edit) },
		func() { g.readAndWrite(target, edit) },
		func() { g.write(patch(target, applyPatch, merged(identity, edit))) },
	)()
}

func (g generator) action() {
	if len(g.subject.Actions) == 0 {
		g.get()
		return
	}
	name, action := g.someName(), pick(g, "action", slices.Sorted(maps.Keys(g.subject.Actions))...)
	body := merged(pick(g, "body", g.subject.Actions[action]...), nested(object{"name": name}, "metadata"))
	g.compare(post(path.Join(g.target(name), action), body))
}

func (g generator) deleteOptions() object {
	return pick(g, "options",
		object{}, object{}, object{},
		object{"propagationPolicy": "Background"}, object{"propagationPolicy": "Foreground"}, object{"propagationPolicy": "Orphan"},
		object{"orphanDependents": false}, object{"dryRun": []string{"All"}},
		object{"gracePeriodSeconds": 0}, object{"gracePeriodSeconds": 600}, object{"gracePeriodSeconds": 900},
	)
}

func (g generator) delete() {
	options := g.deleteOptions()
	if g.oneIn(20, "unknown policy") {
		options["propagationPolicy"] = "Sideways"
	}
	if g.oneIn(5, "precondition") {
		options["preconditions"] = pick(g, "on", object{"uid": g.alias("uid")}, object{"resourceVersion": g.alias("version")})
	}
	g.compare(g.inSomeVersion(request{method: http.MethodDelete, path: g.target(g.someName()), contentType: asJSON, body: options}))
}

func (g generator) deleteCollection() {
	g.compare(request{method: http.MethodDelete, path: g.collection(), query: g.someSelectors(), contentType: asJSON, body: g.deleteOptions()})
}
