package format

import (
	"encoding/json"
	"reflect"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reconsim/reconsim/internal/input"
)

// settingsVersion is the version of reconsim.yaml.
const settingsVersion = "1"

// Settings is reconsim.yaml: how to run an operator's real main.
type Settings struct {
	Place     input.Place
	Document  *yaml.Node
	Version   int               `key:"version,required" min:"1" doc:"The version of the format, which is 1."`
	Main      string            `key:"main" doc:"The main package, as go build takes it. By default, it is looked for."`
	Manifests []Path            `key:"manifests" doc:"What installs the operator: kustomizations, charts, or files and folders of YAML. By default, they are looked for."`
	Samples   []Path            `key:"samples" doc:"Files or folders of the objects that a hunt varies, and of those that they need. By default, they are looked for."`
	Container string            `key:"container" doc:"The container that runs main, as NAME, DEPLOYMENT or DEPLOYMENT/NAME. By default, it is guessed."`
	Args      []string          `key:"args" doc:"Main's arguments, in place of the container's."`
	Env       map[string]string `key:"env" doc:"Variables to set, beside the container's."`
	Files     map[string]string `key:"files" doc:"What the image holds beside the program: for each path in it, a file or folder of the project."`
	Fakes     []Fake            `key:"fakes" doc:"Services outside the operator that it calls over HTTP. The first that fits answers."`

	Runs            int           `key:"runs" min:"1" doc:"The number of runs. By default, 2,000 for a hunt."`
	Faults          *Faults       `key:"faults" doc:"The faults that runs may have: default, all, none, or a list of names."`
	Quiet           time.Duration `key:"quiet" longest:"168h" doc:"How long nothing may change before the cluster is at rest. By default, 5m."`
	DisableBuiltins []string      `key:"disableBuiltins" enum:"built-in controller" doc:"Built-in controllers that do not run."`
	Pods            []Pod         `key:"pods" doc:"How chosen Pods behave; the first match counts. The others become ready."`
	Invariants      []Rule        `key:"invariants" doc:"What must hold after every write."`
	Ignore          []Ignore      `key:"ignore" doc:"Findings to hold back, and questions whose answer is that the operator is right."`
}

// A Fake stands for exactly one of a host, a Service and some Pods.
type Fake struct {
	Place   input.Place
	Host    string            `key:"host" doc:"A host name; it may hold *."`
	Service string            `key:"service" doc:"A Service, as NAME or NAMESPACE/NAME; it may hold *."`
	Pods    map[string]string `key:"pods" doc:"The labels of Pods that are called by their address."`
	Port    int               `key:"port" min:"1" doc:"By default, any."`
	Answers []Answer          `key:"answers" doc:"Canned responses. The first that fits is given, or else 404."`
	Handler *Handler          `key:"handler" doc:"A Go function that answers instead."`
}

// An Answer is a canned response.
type Answer struct {
	Method  string            `key:"method" doc:"By default, any."`
	Path    string            `key:"path" doc:"It may hold *. By default, any."`
	Status  int               `key:"status" min:"200" doc:"By default, 200."`
	Headers map[string]string `key:"headers" doc:"The response's headers."`
	Body    string            `key:"body" doc:"The response's body, as text."`
}

// A Handler is a fake that is written in Go.
type Handler struct {
	File     Path   `key:"file,required" doc:"A Go file. It is compiled by itself, whatever its package and build constraints."`
	Function string `key:"func,required" doc:"An exported func() http.Handler in it, which is called before each run."`
}

func init() {
	exclusive[reflect.TypeFor[Fake]()] = []string{"host", "service", "pods"}
	tolerated[reflect.TypeFor[Settings]()] = []string{"$schema"}
}

// ReadSettings reads a file of settings.
func ReadSettings(file string) (*Settings, error) {
	documents, err := input.Documents(file)
	if err != nil {
		return nil, err
	}
	return DecodeSettings(file, documents)
}

// DecodeSettings is [ReadSettings] for the documents of a file.
func DecodeSettings(file string, documents []*yaml.Node) (*Settings, error) {
	if len(documents) != 1 {
		return nil, input.Place{File: file}.Errorf("it must hold one document, which starts with %q", "version: "+settingsVersion)
	}
	if version := input.Text(documents[0], "version"); version != "" && version != settingsVersion {
		return nil, input.At(file, input.Lookup(documents[0], "version")).Errorf("version is %q, and this reconsim reads %s", version, settingsVersion)
	}
	if documents[0].Kind == yaml.MappingNode && input.Lookup(documents[0], "version") == nil {
		return nil, input.At(file, documents[0]).Errorf(`the file needs "version"; add the line %q`, "version: "+settingsVersion)
	}
	s := &Settings{Document: documents[0]}
	whole := field{StructField: reflect.StructField{Type: reflect.TypeFor[Settings]()}, key: "the file"}
	if err := (decoder{file: file, field: whole}).decode(documents[0], reflect.ValueOf(s).Elem()); err != nil {
		return nil, err
	}
	for _, fake := range s.Fakes {
		if err := fake.check(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (f Fake) check() error {
	if (f.Handler == nil) == (len(f.Answers) == 0) {
		return f.Place.Errorf("a fake needs either answers or a handler")
	}
	for _, answer := range f.Answers {
		if answer.Status > 599 {
			return f.Place.Errorf("%d is no HTTP status", answer.Status)
		}
	}
	return nil
}

// Scenario returns one with no steps, which has those settings that a scenario can have.
func (s *Settings) Scenario() *Scenario {
	return &Scenario{Place: s.Place, Document: s.Document, Spec: Spec{
		Runs: s.Runs, Faults: s.Faults, Quiet: s.Quiet, DisableBuiltins: s.DisableBuiltins,
		Pods: s.Pods, Invariants: s.Invariants, Ignore: s.Ignore,
	}}
}

// SettingsSchema returns the JSON Schema of reconsim.yaml.
func SettingsSchema() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[Settings](), field{})
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "reconsim settings"
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}
