package kinds

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

var allVerbs = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}

// A definition states a kind in terms of its own Go type. Every hook is optional.
type definition[T Object] struct {
	version       schema.GroupVersion
	resource      string
	shortNames    []string
	categories    []string
	verbs         []string // nil: all
	clusterScoped bool
	validName     apivalidation.ValidateNameFunc // nil: a DNS subdomain

	createOnUpdate bool
	needsVersion   bool // an update must carry a resourceVersion
	anyFinalizers  bool // a finalizer needs no domain

	defaults      func(obj T)
	prepareCreate func(obj T)
	prepareUpdate func(obj, old T)
	// newGeneration says whether an update raises the generation. A kind without it has none.
	newGeneration func(obj, old T) bool
	// validate runs on creates and on updates of the object itself, the other two on one of them.
	validate       func(obj T, c *check)
	validateCreate func(obj T, c *check)
	validateUpdate func(obj, old T, c *check)

	status       *subresource[T]
	keepsStatus  bool // a create may set the status
	subresources []subresource[T]
	scale        *Scale
	deletion     Deletion

	fields   func(obj T) fields.Set
	columns  []column[T]
	view     *View
	question bool
}

// A subresource reads and writes the whole object.
type subresource[T Object] struct {
	name     string
	prepare  func(obj, old T)
	validate func(obj, old T, c *check)
	resets   []string // dotted paths

	anyFinalizers bool
}

// define erases a definition's type, and supplies the behaviour that all kinds share.
func define[T Object](d definition[T]) *Kind {
	goType := reflect.TypeFor[T]().Elem()
	k := &Kind{
		GVK: d.version.WithKind(goType.Name()), Resource: d.resource, Singular: strings.ToLower(goType.Name()),
		ShortNames: d.shortNames, Categories: d.categories, Verbs: d.verbs, Namespaced: !d.clusterScoped,
		New:           func() Object { return reflect.New(goType).Interface().(Object) },
		Default:       func(obj Object) { call(d.defaults, obj.(T)) },
		PrepareCreate: func(obj Object) { d.create(obj.(T)) },
		ValidName:     d.validName,
		Validate:      func(obj Object) field.ErrorList { return d.checkCreate(obj.(T)) },
		Update:        d.updateRules(), Subresources: d.subresourceRules(), Scale: d.scale,
		AllowCreateOnUpdate: d.createOnUpdate, AllowUnconditionalUpdate: !d.needsVersion,
		Deletion: d.deletion, View: d.view,
	}
	k.Columns, k.Row = table(d.columns)
	if k.Verbs == nil {
		k.Verbs = allVerbs
	}
	if k.ValidName == nil {
		k.ValidName = apivalidation.NameIsDNSSubdomain
	}
	if d.fields != nil {
		k.Fields = func(obj Object) fields.Set { return d.fields(obj.(T)) }
	}
	if d.question {
		k.Verbs, k.Question = []string{"create"}, true
	}
	return k
}

func (d *definition[T]) create(obj T) {
	if d.status != nil && !d.keepsStatus {
		part(obj, "Status").SetZero()
	}
	if d.newGeneration != nil {
		obj.SetGeneration(1)
	}
	call(d.prepareCreate, obj)
}

func checkFinalizers(obj Object, anyFinalizers bool) *check {
	c := &check{}
	if !anyFinalizers {
		c.finalizers(obj.GetFinalizers())
	}
	return c
}

func (d *definition[T]) checkCreate(obj T) field.ErrorList {
	c := checkFinalizers(obj, d.anyFinalizers)
	call2(d.validate, obj, c)
	call2(d.validateCreate, obj, c)
	return c.errs
}

func (d *definition[T]) update(obj, old T) {
	if d.status != nil {
		part(obj, "Status").Set(part(old, "Status"))
	}
	call2(d.prepareUpdate, obj, old)
	if d.newGeneration != nil && d.newGeneration(obj, old) {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
}

func (d *definition[T]) checkUpdate(obj, old T, c *check) {
	call2(d.validate, obj, c)
	if d.validateUpdate != nil {
		d.validateUpdate(obj, old, c)
	}
}

func (d *definition[T]) updateRules() Rules {
	self := subresource[T]{prepare: d.update, validate: d.checkUpdate}
	if d.status != nil {
		self.resets = []string{"status"}
	}
	return d.rules(self)
}

func (d *definition[T]) subresourceRules() []Rules {
	var all []Rules
	for _, s := range d.subresources {
		all = append(all, d.rules(s))
	}
	if d.status == nil {
		return all
	}
	status := *d.status
	status.name, status.resets = "status", append([]string{"spec"}, d.status.resets...)
	status.prepare = func(obj, old T) {
		part(obj, "Spec").Set(part(old, "Spec"))
		call2(d.status.prepare, obj, old)
	}
	return append(all, d.rules(status))
}

func (d *definition[T]) rules(s subresource[T]) Rules {
	resets := fieldpath.NewSet()
	for _, dotted := range s.resets {
		var path fieldpath.Path
		for name := range strings.SplitSeq(dotted, ".") {
			path = append(path, fieldpath.PathElement{FieldName: &name})
		}
		resets.Insert(path)
	}
	return Rules{
		Subresource: s.name,
		ResetFields: resets,
		Prepare:     func(obj, old Object) { call2(s.prepare, obj.(T), old.(T)) },
		Validate: func(obj, old Object) field.ErrorList {
			c := checkFinalizers(obj, d.anyFinalizers || s.anyFinalizers)
			if s.validate != nil {
				s.validate(obj.(T), old.(T), c)
			}
			return c.errs
		},
	}
}

// part returns a top-level field of a typed object.
func part(obj Object, name string) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName(name)
}

// specChanged is the usual generation rule.
func specChanged[T Object](obj, old T) bool {
	return !same(part(obj, "Spec").Addr().Interface(), part(old, "Spec").Addr().Interface())
}

// same compares as the API does: quantities by value, and empty collections as equal to nil ones.
func same[T any](a, b T) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}

func call[A any](hook func(A), a A) {
	if hook != nil {
		hook(a)
	}
}

func call2[A, B any](hook func(A, B), a A, b B) {
	if hook != nil {
		hook(a, b)
	}
}

// viewOf erases the types of a pair of conversions.
func viewOf[V, S Object](storage *Kind, toStorage func(V) S, fromStorage func(S) V) *View {
	return &View{
		Storage:     storage,
		ToStorage:   func(obj Object) Object { return toStorage(obj.(V)) },
		FromStorage: func(obj Object) Object { return fromStorage(obj.(S)) },
	}
}
