//go:build exact

package launch_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	_ "github.com/reconsim/reconsim" // The build needs the simulator's source.
	"github.com/reconsim/reconsim/internal/build"
)

func TestLaunch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A real main")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

var (
	reconsim string
	// memos is shared, so that its program is linked once.
	memos project
)

var _ = BeforeSuite(func() {
	reconsim = filepath.Join(GinkgoT().TempDir(), "reconsim")
	out, err := exec.Command("go", "build", "-ldflags=-w", "-o", reconsim, "../../cmd/reconsim").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", out)
	memos = copyOfMemos(GinkgoT().TempDir())
})

// A project is a folder outside the checkout.
type project string

// copyOfMemos has the simulator's versions of all dependencies, which are compiled already.
func copyOfMemos(dir string) project {
	Expect(os.CopyFS(dir, os.DirFS("testdata/memos"))).To(Succeed())
	project(dir).declare("example.com/memos", "")
	return project(dir)
}

func (p project) declare(module, more string) {
	_, requirements, _ := strings.Cut(string(must(os.ReadFile("../../go.mod"))), "\n")
	p.write("go.mod", "module "+module+"\n"+requirements+more)
	p.write("go.sum", string(must(os.ReadFile("../../go.sum"))))
}

// write lasts for the spec.
func (p project) write(name, text string) string {
	GinkgoHelper()
	path := filepath.Join(string(p), name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	DeferCleanup(os.RemoveAll, path)
	return name
}

func (p project) contents() map[string]string {
	all := map[string]string{}
	Expect(filepath.WalkDir(string(p), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		all[path] = string(data)
		return err
	})).To(Succeed())
	return all
}

// exits runs the command, and returns all its output.
func (p project) exits(code int, args ...string) string {
	GinkgoHelper()
	cmd := exec.Command(reconsim, args...)
	cmd.Dir, cmd.Env = string(p), append(os.Environ(), "MEMOS_CREDENTIAL=secret")
	out, _ := cmd.CombinedOutput()
	Expect(cmd.ProcessState.ExitCode()).To(Equal(code), "%s", out)
	return string(out)
}

// expecting writes a scenario in which a Memo's ConfigMap must get the data.
func (p project) expecting(data string) string {
	return p.write("expecting.yaml", `apiVersion: reconsim/v1
kind: Scenario
spec:
  runs: 3
  seed: 1
  steps:
  - apply: {resource: {apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: first}, spec: {text: milk}}}
  - assert: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: `+data+`}}
`)
}

func running(file string, args ...string) []string {
	return append([]string{"run", "--main", "./cmd", "--jobs", "1", file, "--"}, args...)
}

var _ = Describe("hunt", func() {
	It("finds all that it needs, and passes a correct operator", func() {
		out := memos.exits(0, "hunt", "--runs", "40", "--seed", "1")
		Expect(out).To(And(
			MatchRegexp(`main: +example.com/memos/cmd `), MatchRegexp(`manifests: +config/default `),
			ContainSubstring("config/samples/long.yaml is passed over"), ContainSubstring("Memo memo-sample, from config/samples/memos_v1_memo.yaml"),
			Not(ContainSubstring("looks as much like an operator")),
		))
	})

	It("makes shards that merge", func() {
		shards := GinkgoT().TempDir()
		for _, i := range []string{"1", "2"} {
			memos.exits(0, "hunt", "--runs", "40", "--shard", i+"/2", "--report", filepath.Join(shards, i))
		}
		Expect(memos.exits(0, "merge", shards)).To(ContainSubstring("PASSED"))
	})

	It("fails for a question only if strict, and replays it", func() {
		report := GinkgoT().TempDir()
		Expect(memos.exits(1, "hunt", "--runs", "40", "--seed", "1", "--strict", "--report", report, "--", "--archive")).To(ContainSubstring("archive-"))
		replay := must(filepath.Glob(filepath.Join(report, "replays", "*-history-*.json")))[0]
		Expect(memos.exits(0, running(replay, "--archive")...)).To(ContainSubstring("archive-"))
	})

	It("blames no operator for a host or a file that it lacks", func() {
		Expect(memos.exits(3, "hunt", "--runs", "20", "--for", "10m", "--", "--translator=https://translator.invalid/v1")).
			To(And(ContainSubstring("needs translator.invalid:443"), MatchRegexp(`repeat: .* --runs 20\b`)))
		Expect(memos.exits(3, "hunt", "--runs", "20", "--", "--template=templates/memo")).To(ContainSubstring("looked for templates/memo"))
		memos.write("reconsim.yaml", "version: 1\nfiles: {/templates/memo: go.mod}\n")
		memos.exits(0, "hunt", "--runs", "20", "--", "--template=templates/memo")
		memos.write("Dockerfile", "FROM scratch\nWORKDIR /app\nCOPY go.mod forms/memo\n")
		memos.exits(0, "hunt", "--runs", "20", "--", "--template=forms/memo")
		memos.write("Dockerfile", "# M\xfcller\nFROM scratch\n")
		Expect(memos.exits(0, "hunt", "--runs", "5")).To(MatchRegexp(`nothing from its image: .*Dockerfile:1`))
	})

	It("judges an operator that does without a program, but not one that needs it", func() {
		Expect(memos.exits(1, "hunt", "--runs", "40", "--seed", "1", "--strict", "--", "--archive", "--tool=optional")).To(ContainSubstring("archive-"))
		for _, use := range []string{"required", "started"} {
			Expect(memos.exits(3, "hunt", "--runs", "5", "--", "--tool="+use)).To(MatchRegexp(`(needs|looked for) the program spell,`))
		}
	})

	It("finds samples for an operator that fails a check before it watches anything", func() {
		role := memos.write("less.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: memos-leader-election, namespace: memos-system},"+
			" rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]}")
		Expect(memos.exits(1, "hunt", "--runs", "10", "--manifests", "config/default", "--manifests", role)).
			To(And(ContainSubstring("may not create events"), ContainSubstring("Memo memo-sample, from"), ContainSubstring("config/samples/long.yaml is passed over")))
	})

	It("tells why an operator watches nothing, though it has no sample", func() {
		role := memos.write("none.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: memos-leader-election, namespace: memos-system}}")
		memos.write("config/bare/kustomization.yaml", strings.Replace(string(must(os.ReadFile("testdata/memos/config/default/kustomization.yaml"))), "- ../crd/memos.yaml\n", "", 1))
		Expect(memos.exits(1, "hunt", "--runs", "5", "--manifests", "config/bare", "--manifests", role)).To(ContainSubstring("may not get leases"))
	})

	It("passes over a sample that its schema refuses though the operator cannot start, and names the file of one that is given", func() {
		role := memos.write("none.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: memos-leader-election, namespace: memos-system}}")
		stale := memos.write("config/samples/a.yaml", "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: stale}, spec: {text: [milk]}}")
		Expect(memos.exits(1, "hunt", "--runs", "5", "--manifests", "config/default", "--manifests", role)).
			To(And(ContainSubstring("a.yaml is passed over"), ContainSubstring("may not get leases")))
		Expect(memos.exits(2, "hunt", "--samples", stale)).To(MatchRegexp(`a.yaml:1: Memo stale: spec.text`))
	})

	It("is inconclusive if the samples need a right that another account can grant", func() {
		const rbac = "apiVersion: rbac.authorization.k8s.io/v1"
		hunt := func(grantor string) []string {
			return []string{"hunt", "--runs", "10", "--seed", "1", "--manifests", "config/default", "--manifests", memos.write("tenants.yaml", fmt.Sprintf(`
{%[1]s, kind: ClusterRole, metadata: {name: memos-manager}, rules: [{apiGroups: ["*"], resources: [memos, configmaps], verbs: [get, list, watch]}]}
---
{%[1]s, kind: ClusterRole, metadata: {name: tenants}, rules: [{apiGroups: ["*"], resources: [rolebindings], verbs: [create]}, {apiGroups: ["*"], %[2]s}]}
---
{%[1]s, kind: ClusterRoleBinding, metadata: {name: tenants}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tenants},
 subjects: [{kind: ServiceAccount, namespace: memos-system, name: provisioner}]}`, rbac, grantor))}
		}
		Expect(memos.exits(3, hunt("resources: [clusterroles], verbs: [bind]")...)).To(ContainSubstring("a right that the account provisioner can grant"))
		Expect(memos.exits(1, hunt("resources: [secrets], verbs: [create]")...)).To(ContainSubstring("may not create configmaps"))
	})

	It("adds a binding that make deploy applies, to manifests that are found or named", func() {
		memos.write("Makefile", "deploy:\n\tkubectl apply -k config/default\n\tkubectl apply -f "+memos.write("auth.yaml",
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: auth, namespace: kube-system},"+
				" roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}"))
		for _, named := range [][]string{nil, {"--manifests", "config/default"}} {
			Expect(memos.exits(0, append([]string{"hunt", "--runs", "5"}, named...)...)).To(ContainSubstring("RoleBinding auth is added from auth.yaml"))
		}
	})

	It("varies a kind whose CRD the operator itself creates", func() {
		Expect(memos.exits(0, "hunt", "./cmd/plain", "--manifests", "config/crd", "--runs", "10", "--", "--define")).
			To(And(ContainSubstring("tags.example.com, as the operator itself creates it"), ContainSubstring("Tag tag-sample, made from its schema")))
	})

	It("takes the manifests' only object of a kind for its sample, in a replay too", func() {
		report := GinkgoT().TempDir()
		manifests := []string{"--manifests", "config/default", "--manifests", memos.write("only.yaml", "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: only}, spec: {text: milk}}")}
		Expect(memos.exits(1, slices.Concat([]string{"hunt", "--runs", "40", "--seed", "1", "--strict", "--report", report}, manifests, []string{"--", "--archive"})...)).
			To(And(ContainSubstring("Memo only, from only.yaml"), Not(ContainSubstring("memo-sample"))))
		replay := must(filepath.Glob(filepath.Join(report, "replays", "*-history-*.json")))[0]
		Expect(memos.exits(0, slices.Insert(running(replay, "--archive"), 1, manifests...)...)).To(MatchRegexp(`creates Memo \S+only`))
	})

	It("names a main that is as likely, and makes up samples for an operator that has none", func() {
		p := copyOfMemos(GinkgoT().TempDir())
		Expect(os.RemoveAll(filepath.Join(string(p), "config"))).To(Succeed())
		Expect(os.CopyFS(filepath.Join(string(p), "cmd/plain/later"), os.DirFS("testdata/memos/cmd/plain"))).To(Succeed())
		Expect(p.exits(0, "hunt", "./cmd/plain/...", "--runs", "5")).To(And(ContainSubstring("cmd/plain/later looks as much like an operator"),
			ContainSubstring("worked for none that could be made up. It watches configmaps"), ContainSubstring("a pass proves little. It was told of them")))

		p.write("README.md", "```\nlabels: {example.com/other: x}\n---\nlabels: {example.com/too-long: "+strings.Repeat("x", 64)+"}\n---\nlabels: {marked: 'no', example.com/on: x}\n```\n")
		Expect(p.exits(0, "hunt", "./cmd/plain", "--runs", "5", "--", "--announce-in=news", "--copy-to=copies")).To(And(
			ContainSubstring("ConfigMap sample, made up from an example in README.md"), Not(ContainSubstring("proves little")),
			ContainSubstring("The Namespace news is made up"), ContainSubstring("The Namespace copies is made up")))

		p.write("examples/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: cut-short}, binaryData: {key: LS0t...}}")
		p.write("examples/whole.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: whole}}")
		Expect(p.exits(0, "hunt", "./cmd/plain", "--runs", "5")).To(And(ContainSubstring("examples/a.yaml is passed over"), ContainSubstring("ConfigMap whole, from")))
	})

	It("makes up a workload that a sample names, unless the operator fails with it", func() {
		p := copyOfMemos(GinkgoT().TempDir())
		source := must(filepath.Glob(filepath.Join(string(p), "internal/controller/*.go")))[0]
		Expect(os.WriteFile(source, []byte(strings.NewReplacer(`corev1 "`, `appsv1 "k8s.io/api/apps/v1"; corev1 "`, "maps.Copy(", `target := &appsv1.Deployment{}
			if err := r.Get(ctx, client.ObjectKey{Namespace: memo.Namespace, Name: memo.Spec.Text}, target); err != nil { return ctrl.Result{}, err }
			if target.Name == "odd" { return ctrl.Result{}, fmt.Errorf("it lacks a sidecar") }
			maps.Copy(`).Replace(string(must(os.ReadFile(source))))), 0o600)).To(Succeed())
		role := p.write("more.yaml", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: memos-manager}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}`)
		hunt := func(target string) []string {
			return []string{"hunt", "--runs", "5", "--seed", "1", "--manifests", "config/default", "--manifests", role,
				"--samples", p.write("memo.yaml", "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: memo}, spec: {text: "+target+"}}")}
		}
		Expect(p.exits(0, hunt("shop")...)).To(ContainSubstring("The Deployment shop is made up"))
		Expect(p.exits(3, hunt("odd")...)).To(ContainSubstring("a sample names the Deployment.apps odd, which nothing makes"))
	})

	It("finds a main in a module below the working folder, with manifests in either", func() {
		top := project(GinkgoT().TempDir())
		p := copyOfMemos(filepath.Join(string(top), "operator"))
		Expect(top.exits(0, "hunt", "--runs", "5")).To(MatchRegexp(`manifests: +operator/config/default `))
		Expect(os.Rename(filepath.Join(string(p), "config"), filepath.Join(string(top), "config"))).To(Succeed())
		Expect(top.exits(0, "hunt", "./operator/cmd", "--runs", "5")).To(MatchRegexp(`manifests: +config/default `))
	})

	It("names the project's own file when that does not compile", func() {
		p := copyOfMemos(GinkgoT().TempDir())
		p.write("internal/controller/broken.go", "package controller\n\nvar broken int = \"one\"\n")
		Expect(p.exits(2, "hunt")).To(ContainSubstring(filepath.FromSlash("internal/controller/broken.go:3:")))
	})

	It("upgrades from a git revision, and replays what that shows", func() {
		p, report := copyOfMemos(GinkgoT().TempDir()), GinkgoT().TempDir()
		for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"} {
			Expect(exec.Command("git", append([]string{"-C", string(p)}, strings.Fields(args)...)...).Run()).To(Succeed())
		}
		GinkgoT().Cleanup(func() {
			Expect(p.exits(2, "hunt", "--from", "v9")).To(ContainSubstring("name a commit, a tag or a branch"))
		})
		hunt := []string{"hunt", "--from", "HEAD", "--runs", "60", "--seed", "1", "--report", report}
		Expect(p.exits(0, hunt...)).To(MatchRegexp(`no findings, 1 question in 60 runs(?s:.*)takeover \(question\)(?s:.*)upgrades \d+ of`))

		// The new release makes a child that it takes for new, which holds in a fresh cluster.
		source := must(filepath.Glob(filepath.Join(string(p), "internal/controller/*.go")))[0]
		Expect(os.WriteFile(source, []byte(strings.Replace(string(must(os.ReadFile(source))), "copied.Data = data",
			`if copied.UID != "" && copied.Immutable == nil { return fmt.Errorf("unmarked") }; copied.Data, copied.Immutable = data, new(bool)`, 1)), 0o600)).To(Succeed())
		Expect(p.exits(1, hunt...)).To(And(ContainSubstring("upgrades the operator from HEAD"), ContainSubstring("unmarked"), ContainSubstring("--from HEAD")))
		replay := must(filepath.Glob(filepath.Join(report, "replays", "*-error-loop-*.json")))[0]
		Expect(p.exits(1, "run", "--main", "./cmd", "--from", "HEAD", replay)).To(ContainSubstring("unmarked"))
		Expect(p.exits(2, "run", "--main", "./cmd", replay)).To(ContainSubstring("give the same --from"))
	})

	It("leaves the values of Secrets to the samples, from which a replay takes them", func() {
		report := GinkgoT().TempDir()
		secret := memos.write("login.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}")
		samples := []string{"--samples", secret, "--samples", "config/samples/memos_v1_memo.yaml"}
		memos.exits(1, slices.Concat([]string{"hunt", "--runs", "40", "--seed", "1", "--strict", "--report", report}, samples, []string{"--", "--archive"})...)
		replay := must(filepath.Glob(filepath.Join(report, "replays", "*-history-*.json")))[0]
		Expect(os.ReadFile(replay)).NotTo(ContainSubstring("hunter"))
		Expect(memos.exits(0, slices.Insert(running(replay, "--archive"), 1, samples...)...)).To(ContainSubstring("archive-"))
	})
})

var _ = Describe("run --main", func() {
	It("runs main as its Deployment would, and repeats exactly", func() {
		out := memos.exits(0, "run", "--main", "./cmd", "test/deployed.yaml", "--self-check", "--jobs", "2")
		Expect(out).To(ContainSubstring("memos-controller-manager/manager"))
	})

	It("deletes a namespace although main's Pod is behind an APIService", func() {
		api := memos.write("api.yaml", "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.stats.example.com}, spec: {group: stats.example.com,"+
			" version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: memos-system, name: memos-webhook-service}}}")
		memos.exits(0, "run", "--main", "./cmd", "--manifests", "config/default", "--manifests", api, memos.write("teardown.yaml", `apiVersion: reconsim/v1
kind: Scenario
spec:
  runs: 1
  enableBuiltins: [all]
  steps:
  - apply: {resource: {apiVersion: v1, kind: Namespace, metadata: {name: team}}}
  - delete: {resource: {apiVersion: v1, kind: Namespace, metadata: {name: team}}}
  - error: {resource: {apiVersion: v1, kind: Namespace, metadata: {name: team}}}
`))
	})

	It("holds main to its roles", func() {
		roles := strings.Replace(string(must(os.ReadFile("testdata/memos/config/rbac/roles.yaml"))), "watch, create, update", "watch, update", 1)
		roles = strings.ReplaceAll(regexp.MustCompile(`(?s)kind: ClusterRole\n.*?---`).FindString(roles), "name: manager", "name: memos-manager")
		less := memos.write("less.yaml", "apiVersion: rbac.authorization.k8s.io/v1\n"+roles)
		Expect(memos.exits(1, "run", "--main", "./cmd", "--manifests", "config/default", "--manifests", less, "test/deployed.yaml")).
			To(ContainSubstring("forbidden"))
	})

	It("keeps main from the real world, and the project as it is", func() {
		listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
		defer listener.Close()
		outside := project(GinkgoT().TempDir())
		file := filepath.Join(string(outside), outside.write("kubeconfig", "the user's"))
		scenario := memos.expecting(`{starts: "1", credential: "", reads: "false", removes: "false", rereads: its own, ` +
			`runs: "false", dials: "false", dialsTCP: "false", keys: "true"}`)
		before := memos.contents()

		out := memos.exits(0, running(scenario, fmt.Sprintf("--reach=%s,%s", file, listener.Addr()))...)
		Expect(out).To(And(ContainSubstring("the program /bin/true"), ContainSubstring(listener.Addr().String())))
		Expect(memos.contents()).To(Equal(before))
		Expect(file).To(BeARegularFile())
		Expect(listener.SetDeadline(time.Now().Add(10 * time.Millisecond))).To(Succeed())
		_, err := listener.Accept()
		Expect(errors.Is(err, os.ErrDeadlineExceeded)).To(BeTrue(), "the listener was reached")
	})

	It("is inconclusive about a main that fails for want of a host", func() {
		Expect(memos.exits(3, running("test/deployed.yaml", "--translator=https://translator.invalid/v1")...)).
			To(ContainSubstring("the operator needs translator.invalid:443, which is not simulated"))
	})

	It("names the Service whose address a main is refused", func() {
		scenario := strings.Replace(string(must(os.ReadFile(filepath.Join(string(memos), memos.expecting("{translation: any}"))))), "  steps:\n",
			"  steps:\n  - apply: {resource: {apiVersion: v1, kind: Service, metadata: {name: words}, spec: {clusterIP: 10.96.0.77, ports: [{port: 81}]}}}\n", 1)
		Expect(memos.exits(3, running(memos.write("address.yaml", scenario), "--translator=http://10.96.0.77:81/fr")...)).
			To(ContainSubstring("the operator needs port 81 of Service default/words, which is not simulated"))
	})

	It("has fakes answer for hosts and Services", func() {
		memos.write("reconsim.yaml", `version: 1
fakes:
- host: "*.invalid"
  answers: [{method: POST, status: 500}, {path: /v1/*, body: canned}]
- service: memos-webhook-service
  port: 81
  handler: {file: test/translator.go, func: Translator}
`)
		memos.exits(0, running(memos.expecting("{translation: canned}"), "--translator=https://translator.invalid/v1/fr")...)
		memos.write("go/expecting.yaml", strings.Replace(string(must(os.ReadFile(filepath.Join(string(memos), "expecting.yaml")))), "canned", `"from Go, for /fr"`, 1))
		memos.exits(0, running("go/expecting.yaml", "--translator=http://memos-webhook-service.memos-system.svc:81/fr")...)
	})

	It("has a fake answer for commands and logs, and is inconclusive without one", func() {
		scenario := strings.Replace(string(must(os.ReadFile(filepath.Join(string(memos), memos.expecting("{answer: t and started}"))))), "  steps:\n",
			"  steps:\n  - apply: {resource: {apiVersion: v1, kind: Pod, metadata: {name: db, labels: {app: db}}, spec: {containers: [{name: main, image: db}]}}}\n", 1)
		args := running(memos.write("exec.yaml", scenario), "--exec=psql -c select")
		Expect(memos.exits(3, args...)).To(ContainSubstring("needs a command in a container"))
		memos.write("reconsim.yaml", "version: 1\nfakes:\n- pods: {app: db}\n  answers: [{method: EXEC, path: psql *, body: t}, {method: LOGS, body: started}]\n")
		memos.exits(0, args...)
	})

	It("runs a main that watches files through fsnotify's old path", func() {
		p := copyOfMemos(GinkgoT().TempDir())
		p.declare("example.com/memos", "require gopkg.in/fsnotify.v1 v1.4.7\n")
		p.write("go.sum", string(must(os.ReadFile("../../go.sum")))+"gopkg.in/fsnotify.v1 v1.4.7 h1:xOHLXZwVvI9hhs+cLKq5+I5onOuwQLhQwiu63xxlHs4=\n"+
			"gopkg.in/fsnotify.v1 v1.4.7/go.mod h1:Tz8NjZHkW78fSQdbUxIjBTcgA1z1m8ZHf0WmKUhAMys=\n")
		p.write("cmd/watch.go", `package main
import "gopkg.in/fsnotify.v1"
func init() {
	w, err := fsnotify.NewWatcher()
	must(err, "no watcher")
	must(w.Add("."), "no watch")
}`)
		p.exits(0, running("test/deployed.yaml")...)
	})

	It("lets a main without controller-runtime define the flag kubeconfig when it is called", func() {
		p := copyOfMemos(GinkgoT().TempDir())
		source := strings.NewReplacer(`flag.String("kubeconfig", "", "")`, "new(string)", "func main() {", `func main() { flag.StringVar(kubeconfig, "kubeconfig", "", "")`)
		p.write("cmd/plain/main.go", source.Replace(string(must(os.ReadFile("testdata/memos/cmd/plain/main.go")))))
		p.exits(0, "hunt", "./cmd/plain", "--manifests", "config/crd", "--runs", "5")
	})

	It("leaves out an old genproto that comes in only with the simulator", func(ctx SpecContext) {
		const genproto = "google.golang.org/genproto"
		p := project(GinkgoT().TempDir())
		p.declare("example.com/memos", "")
		p.write("go.mod", regexp.MustCompile(`.*robfig/cron.*\n`).ReplaceAllString(string(must(os.ReadFile(filepath.Join(string(p), "go.mod")))), ""))
		p.write("cron/go.mod", "module github.com/robfig/cron/v3\nrequire "+genproto+" v0.0.0-20230110181048-76db0878b65f\n")
		p.write("old/go.mod", "module "+genproto+"\n")
		p.write("old/googleapis/rpc/status/status.go", "package status\n")
		p.write("go.work", "go 1.25.0\nuse .\nreplace github.com/robfig/cron/v3 => ./cron\nreplace "+genproto+" => ./old\n")
		Expect(build.List[struct{}](ctx, must(build.Open(ctx, string(p))), "-find", "-json=Dir", genproto+"/googleapis/rpc/status")).To(HaveLen(1))
	})

	It("keeps a variable that the linker sets, and says how to set one", func() {
		memos.write("Dockerfile", "FROM golang\nRUN go build -ldflags \"-X main.version=$(git describe)\" ./cmd\n")
		args := running("test/deployed.yaml", "--released")
		Expect(memos.exits(2, args...)).To(ContainSubstring("set GOFLAGS=-ldflags=-X="))
		GinkgoT().Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" '-ldflags=all=-s -X main.version=v1'")
		memos.exits(0, args...)
	})

	It("finds a panic in any goroutine", func() {
		Expect(memos.exits(1, running("test/deployed.yaml", "--panic-after=1m")...)).To(MatchRegexp(`panicked in main.main.func\d+ \(main.go:\d+\): the fuse`))
	})

	DescribeTable("explains a main that exits at once",
		func(argument string, want ...string) {
			out := memos.exits(2, running("test/deployed.yaml", argument)...)
			for _, text := range want {
				Expect(out).To(ContainSubstring(text))
			}
		},
		Entry(nil, "--settings=", "unable to read the settings: --settings is required", "It may need --settings"),
		Entry(nil, "--panic-after=-1s", "panicked in main.main", "--panic-after cannot be negative"),
		Entry(nil, "--colour", "flag provided but not defined: -colour", "Set `args`"),
	)

	It("looks for a CRD that the manifests lack, and then names it", func() {
		Expect(memos.exits(0, running("test/deployed.yaml", "--folders")...)).To(ContainSubstring("folders.memos.example.com, from config/crd/folders.yaml"))
		crd := filepath.Join(string(memos), "config/crd/folders.yaml")
		Expect(os.Rename(crd, crd+".away")).To(Succeed())
		DeferCleanup(os.Rename, crd+".away", crd)
		Expect(memos.exits(2, running("test/deployed.yaml", "--folders")...)).To(ContainSubstring("needs the CRD of Folder.memos.example.com"))
	})

	It("looks for a CRD that only a reconcile needs, and takes a type that the scheme lacks for a bug", func() {
		Expect(memos.exits(0, "hunt", "--runs", "5", "--", "--read=folders")).To(ContainSubstring("folders.memos.example.com, from config/crd/folders.yaml"))
		Expect(memos.exits(1, "hunt", "--runs", "5", "--", "--read=unregistered")).To(MatchRegexp(`error-loop: .*no kind is registered`))
	})

	It("makes up the CRD of another project's kind, if a role names it", func() {
		Expect(memos.exits(2, "hunt", "--runs", "5", "--", "--read=gateways")).To(ContainSubstring("needs the CRD of Gateway.mesh.k8s.io"))
		role := memos.write("more.yaml", "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: memos-manager}, rules: ["+
			`{apiGroups: ["", memos.example.com], resources: ["*"], verbs: ["*"]}, {apiGroups: [mesh.k8s.io], resources: [gateways], verbs: [list]}]}`)
		Expect(memos.exits(0, "hunt", "--runs", "5", "--manifests", "config/default", "--manifests", role, "--", "--read=gateways")).
			To(ContainSubstring("gateways.mesh.k8s.io is made up"))
	})

	It("takes a CRD from a dependency, and other manifests if the first lack a ConfigMap", func() {
		root := project(GinkgoT().TempDir())
		p := copyOfMemos(filepath.Join(string(root), "memos"))
		Expect(os.Remove(filepath.Join(string(p), "config/crd/folders.yaml"))).To(Succeed())
		root.write("folders/crds/folders.yaml", string(must(os.ReadFile("testdata/memos/config/crd/folders.yaml"))))
		root.write("folders/go.mod", "module example.com/folders\n")
		root.write("folders/api.go", "package folders\n\nimport _ \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n")
		root.write("go.work", "go 1.25.0\nuse ./memos\nreplace example.com/folders => ./folders\n")
		goMod := filepath.Join(string(p), "go.mod")
		Expect(os.WriteFile(goMod, append(must(os.ReadFile(goMod)), "require example.com/folders v0.0.0\n"...), 0o600)).To(Succeed())
		p.write("cmd/folders.go", "package main\n\nimport _ \"example.com/folders\"\n")
		bare, generator, _ := strings.Cut(string(must(os.ReadFile("testdata/memos/config/default/kustomization.yaml"))), "configMapGenerator:")
		p.write("config/default/kustomization.yaml", bare)
		p.write("k8s/kustomization.yaml", "namespace: memos-system\nresources: [../config/default]\nconfigMapGenerator:"+generator)

		Expect(p.exits(0, "hunt", "--runs", "10", "--seed", "1", "--", "--folders")).To(And(Not(MatchRegexp(`sample: +Folder`)),
			ContainSubstring("k8s, since the operator does not start with config/default"), ContainSubstring("from example.com/folders/crds/folders.yaml")))
	})

	It("runs a main on client-go alone, from a dependency in a workspace with a vendor folder", func() {
		root := project(GinkgoT().TempDir())
		copyOfMemos(filepath.Join(string(root), "elsewhere"))
		user := project(filepath.Join(string(root), "user"))
		user.declare("example.com/user", "require example.com/memos v0.0.0\n")
		root.write("go.work", "go 1.25.0\nuse ./user\nreplace example.com/memos => ./elsewhere\n")
		root.write("vendor/modules.txt", "## workspace\n")
		user.write("reconsim.yaml", "version: 1\nmanifests: ../elsewhere/config/crd\n")
		user.exits(0, "run", "--main", "example.com/memos/cmd/plain", user.write("marks.yaml", `apiVersion: reconsim/v1
kind: Scenario
spec:
  operators: [any-name]
  runs: 5
  steps:
  - apply: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {marked: "no"}}}}
  - assert: {resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {marked: "yes"}}}}
`))
	})
})
