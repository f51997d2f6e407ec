package vary

import (
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/crdschema"
)

const (
	// mostChoices is how many values of one enum are tried.
	mostChoices = 6
	// pastTen is a count at which names no longer sort as their numbers do.
	pastTen = 12
	// farOff takes a number past those of the other items, in a list that is keyed by it.
	farOff = 100
)

func isScalar(p place) bool {
	return p.schema.XIntOrString || slices.Contains([]string{"string", "integer", "number", "boolean"}, p.schema.Type)
}

// editScalar lists the changes of a plain value, which is nil if the field is absent.
func (w *walker) editScalar(from start, p place, value any) {
	way := Edit
	if value == nil {
		way, value = Add, p.schema.Default.Object
	}
	if w.editNamespace(from, p, way) {
		return
	}
	each := func(values ...any) {
		for _, v := range values {
			w.try(from, p, way, v)
		}
	}
	if choices := choicesOf(p); len(choices) > 0 {
		each(choices[:min(len(choices), mostChoices)]...)
		return
	}
	switch value := value.(type) {
	case bool:
		each(!value)
	case int64:
		if each(nearIntegers(p, value)...); w.rounds[p.field] == 0 {
			each(value + farOff)
		}
	case float64:
		w.first(from, p, way, []any{value + 1, value / 2})
	case string:
		w.editString(from, p, way, value)
	default:
		w.addScalar(from, p)
	}
}

func (w *walker) addScalar(from start, p place) {
	for _, e := range w.examples(p) {
		begin := from
		begin.needs, begin.guessed = slices.Concat(from.needs, e.needs), from.guessed || e.guessed
		if _, ok := w.try(begin, p, Add, e.value); ok {
			break
		}
	}
	switch {
	case p.schema.Type == "string" && isImage(p):
		w.breakImage(from, p, "example.com/app")
	case p.schema.Type == "boolean": // A pointer tells false and 0 from no value, and omitempty does not.
		w.try(from, p, Add, false)
	case p.schema.Type == "integer" && isCount(p):
		w.try(from, p, Add, int64(0))
	}
}

var count = regexp.MustCompile(`(replicas?|size|count|instances|members|nodes|workers|shards|parallelism|completions)$`)

// IsCount reports whether a field's name says that it counts something, such as Pods.
func IsCount(field string) bool { return count.MatchString(strings.ToLower(field)) }

func isCount(p place) bool { return IsCount(p.name) }

// nearIntegers returns small steps, because a number is often a count of Pods.
func nearIntegers(p place, value int64) []any {
	step := max(1, int64(ptr.Deref(p.limits().MultipleOf, 1)))
	near := []any{value + step}
	if value > step {
		near = append(near, value-step)
	}
	if isCount(p) && value < pastTen-2 {
		near = append(near, value+2*step, int64(pastTen))
	}
	if isCount(p) && value > 2 {
		near = append(near, int64(1))
	}
	if isCount(p) || ptr.Deref(p.limits().Minimum, -1) == 0 {
		near = append(near, int64(0))
	}
	return near
}

var (
	quantity = regexp.MustCompile(`^\d+[KMGT]i?$`)
	constant = regexp.MustCompile(`^[A-Z][A-Za-z]*$`)
)

func (w *walker) editString(from start, p place, way Way, value string) {
	if w.editReference(from, p, value) {
		return
	}
	if w.isEncoded(p) {
		plain, _ := base64.StdEncoding.DecodeString(value)
		w.try(from, p, way, base64.StdEncoding.EncodeToString([]byte(bump(string(plain), 1))))
		return
	}
	// A word may be one of a few that only the operator knows.
	from.guessed = from.guessed || constant.MatchString(value) || refers(p)
	if _, ok := w.first(from, p, way, []any{bump(value, 1), bump(value, -1)}); !ok {
		w.first(from, p, way, toAny(stringsFor(p)))
	}
	_, notDuration := time.ParseDuration(value)
	switch {
	case quantity.MatchString(value):
		w.try(from, p, way, bump(value, -1))
	case isImage(p):
		w.breakImage(from, p, value)
	case p.name == "tag" || strings.HasSuffix(p.name, "version"):
		w.try(from, p, Break, value+"-"+NeverReady)
	case notDuration == nil || strings.Contains(value, "* *") || strings.Contains(value, "://"):
		w.try(from, p, Break, "not valid")
	}
}

func (w *walker) breakImage(from start, p place, image string) {
	for _, tag := range []string{NeverReady, AlwaysFails} {
		w.try(from, p, Break, imageName.FindString(image)+":"+tag)
	}
}

// isEncoded reports whether a string holds base64.
func (w *walker) isEncoded(p place) bool {
	return p.limits().Format == "byte" || w.sample.GetKind() == "Secret" && p.field == "data"
}

func isImage(p place) bool { return strings.HasSuffix(p.name, "image") }

var (
	imageName  = regexp.MustCompile(`^([^@]*/)?[^:@]*`)
	lastNumber = regexp.MustCompile(`^((?s:.*\D)?)(\d{1,9})(\D*)$`)
	opposites  = map[string]string{"true": "false", "false": "true", "on": "off", "off": "on", "info": "debug", "debug": "info"}
)

// bump returns a string of the same form: 10Gi becomes 11Gi, and nginx:1.27 nginx:1.28.
func bump(text string, by int) string {
	if opposite, ok := opposites[text]; ok {
		return opposite
	}
	if parts := lastNumber.FindStringSubmatch(text); parts != nil {
		n, _ := strconv.Atoi(parts[2])
		return fmt.Sprintf("%s%0*d%s", parts[1], zeroPadded(parts[2]), max(1, n+by), parts[3])
	}
	if by < 0 {
		return text
	}
	return text + "2"
}

func zeroPadded(digits string) int {
	if digits[0] == '0' {
		return len(digits)
	}
	return 0
}

// wellKnown has the values of fields that Kubernetes' own types declare as plain strings.
var wellKnown = []struct {
	name   *regexp.Regexp // of the parent and the field
	values []any
}{
	{regexp.MustCompile(`pullpolicy$`), []any{"Always", "IfNotPresent"}},
	{regexp.MustCompile(`service\.?type$`), []any{"NodePort", "ClusterIP", "LoadBalancer"}},
	{regexp.MustCompile(`\.dnspolicy$`), []any{"Default", "ClusterFirst"}},
	{regexp.MustCompile(`\.podmanagementpolicy$`), []any{"Parallel", "OrderedReady"}},
	{regexp.MustCompile(`\.concurrencypolicy$`), []any{"Forbid", "Replace", "Allow"}},
	{regexp.MustCompile(`\.accessmodes?$`), []any{"ReadWriteOnce", "ReadWriteMany"}},
	{regexp.MustCompile(`\.protocol$`), []any{"TCP", "UDP"}},
}

// choicesOf returns all the values that a field can have, if those are few.
func choicesOf(p place) (choices []any) {
	for _, value := range p.limits().Enum {
		choices = append(choices, value.Object)
	}
	for _, known := range wellKnown {
		if choices == nil && (p.schema.Type == "string" || p.schema == unknown) && known.name.MatchString(p.parent+"."+p.name) {
			return known.values
		}
	}
	return choices
}

// hints has strings that suit a field, by its name.
var hints = []struct {
	name   *regexp.Regexp
	values []string
}{
	{regexp.MustCompile(`image$`), []string{"example.com/app:1", "example.com/app:2"}},
	{regexp.MustCompile(`(version|tag)$`), []string{"1.2.3", "v1.2.3"}},
	{regexp.MustCompile(`(storage|size|capacity|memory)$`), []string{"1Gi", "2Gi"}},
	{regexp.MustCompile(`cpu$`), []string{"250m", "500m"}},
	{regexp.MustCompile(`(interval|timeout|duration|period|ttl|delay|retention|after|before)$`), []string{"10m", "1h"}},
	{schedule, []string{"0 3 * * *", "30 4 * * *"}},
	{regexp.MustCompile(`timezone$`), []string{"Etc/UTC"}},
	{regexp.MustCompile(`(url|uri|endpoint)$`), crdschema.Formats["uri"]},
	{regexp.MustCompile(`(host|hostname|domain|address|server)s?$`), crdschema.Formats["hostname"]},
	{regexp.MustCompile(`(cidr|range)s?$`), crdschema.Formats["cidr"]},
	{regexp.MustCompile(`^(cluster|loadbalancer|external)?ips?$`), crdschema.Formats["ipv4"]},
	{regexp.MustCompile(`(path|dir|directory)s?$`), []string{"/alpha", "/bravo"}},
	{regexp.MustCompile(`level$`), []string{"debug", "info"}},
	{regexp.MustCompile(`(args|flags)$`), []string{"--alpha", "--bravo"}},
	{regexp.MustCompile(`namespaces?$`), []string{"default", "kube-public"}},
	{regexp.MustCompile(`^priorityclassname$`), []string{"system-cluster-critical"}},
	{regexp.MustCompile(`^serviceaccount(name)?$`), []string{"default"}},
}

// stringsFor returns strings that may suit a field, the likeliest first.
func stringsFor(p place) []string {
	limits := p.limits()
	candidates := slices.Clone(crdschema.Formats[limits.Format])
	for _, hint := range hints {
		if hint.name.MatchString(p.name) {
			candidates = append(candidates, hint.values...)
		}
	}
	padding := strings.Repeat("x", max(0, int(ptr.Deref(limits.MinLength, 0))-len("alpha")))
	candidates = append(candidates, "alpha"+padding, "bravo"+padding, "a")
	pattern, err := regexp.Compile(limits.Pattern)
	if limits.Pattern == "" || err != nil {
		return candidates
	}
	candidates = slices.DeleteFunc(append(candidates, "10m", "1Gi", "1"), func(text string) bool { return !pattern.MatchString(text) })
	for seed := 0; len(candidates) < 2; seed++ {
		drawn, ok := crdschema.Matching(limits.Pattern, seed)
		if !ok {
			return append(candidates, "alpha", "bravo") // The cluster refuses these, so the field is left out.
		}
		candidates = append(candidates, drawn)
	}
	return candidates
}

// numberFor returns a number that suits a field's name, within its bounds.
func numberFor(p place) int64 {
	number := 2.0
	switch {
	case strings.HasSuffix(p.name, "nodeport"):
		number = 30080
	case strings.HasSuffix(p.name, "port") || strings.HasSuffix(p.name, "ports"):
		number = 8081
	case strings.HasSuffix(p.name, "seconds"):
		number = 30
	}
	limits := p.limits()
	number = max(number, math.Ceil(ptr.Deref(limits.Minimum, number)))
	number = min(number, math.Floor(ptr.Deref(limits.Maximum, number)))
	step := max(1, ptr.Deref(limits.MultipleOf, 1))
	return int64(math.Ceil(number/step) * step)
}

func toAny[T any](values []T) []any {
	all := make([]any, len(values))
	for i, value := range values {
		all[i] = value
	}
	return all
}

var pause = regexp.MustCompile(`(suspend|pause)(e?d)?$`)

// IsPause reports whether a field's name says that it suspends or pauses the work on its object.
func IsPause(field string) bool { return pause.MatchString(strings.ToLower(field)) }

var version = regexp.MustCompile(`(image|version|tag)$`)

// IsVersion reports whether a field's name says that an edit of it is an upgrade.
func IsVersion(field string) bool { return version.MatchString(strings.ToLower(field)) }

var schedule = regexp.MustCompile(`(schedule|cron)$`)

// IsSchedule reports whether a field's name says that it holds a cron schedule.
func IsSchedule(field string) bool { return schedule.MatchString(strings.ToLower(field)) }
