package builtin_test

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/builtin"
)

var everything = builtin.Config{Enable: []string{builtin.All}, Pods: behaviors}

const background = metav1.DeletePropagationBackground

// lines describes each object of a kind, with generated names as they are.
func (u user) lines(kind string) (lines []string) {
	for _, obj := range u.list(kind) {
		lines = append(lines, describe(&obj))
	}
	return lines
}

func (u user) text(name, path string) string { return fmt.Sprint(field(u.get(name), path)) }

func TestOptionalControllersRunOnlyWhenNamed(t *testing.T) {
	for want, config := range map[bool]builtin.Config{true: everything, false: {Enable: []string{builtin.All}, Disabled: []string{"root-ca"}}} {
		inCluster(t, config, func(c *cluster) {
			c.Expect(c.move()).To(BeFalse(), "a new cluster is at rest")
			made := len(c.list("v1 ConfigMap")) > 0
			c.Expect(made).To(Equal(want))
		})
	}
	inCluster(t, builtin.Config{}, func(c *cluster) { c.Expect(c.set.Actors()).To(HaveLen(len(builtin.Names()))) })
}

func cronJob(schedule, spec, image string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {schedule: %q, %s
		jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: %s}]}}}}}}`, schedule, spec, image)
}

// The clock of a bubble starts at midnight on the first of January 2000.
func TestCronJobRunsWhileTimePasses(t *testing.T) {
	for _, test := range []struct {
		name, schedule, spec, image string
		advance                     time.Duration
		jobs, active                int
		last                        string
	}{
		{"a frequent one has its first run", "*/5 * * * *", "", "v1", 0, 1, 0, "01T00:05"},
		{"a rare one waits", "1 * * * *", "", "v1", 0, 0, 0, ""},
		{"history is pruned", "1 * * * *", "", "v1", 5 * time.Hour, 3, 0, "01T04:01"},
		{"a long time skips to its end", "* * * * *", "", "v1", 10 * 24 * time.Hour, 3, 0, "11T00:00"},
		{"a time zone", "0 9 * * *", "timeZone: Asia/Tokyo,", "v1", 25 * time.Hour, 1, 0, "02T00:00"},
		{"suspended", "* * * * *", "suspend: true,", "v1", time.Hour, 0, 0, ""},
		{"a date that does not exist", "0 0 30 2 *", "", "v1", time.Hour, 0, 0, ""},
		{"runs overlap", "1 * * * *", "", "runs", 3 * time.Hour, 3, 3, "01T02:01"},
		{"overlap is forbidden", "1 * * * *", "concurrencyPolicy: Forbid,", "runs", 3 * time.Hour, 1, 1, "01T00:01"},
		{"a run replaces the last", "1 * * * *", "concurrencyPolicy: Replace,", "runs", 3 * time.Hour, 1, 1, "01T02:01"},
	} {
		t.Run(test.name, func(t *testing.T) {
			inCluster(t, everything, func(c *cluster) {
				c.create(cronJob(test.schedule, test.spec, test.image))
				c.advance(test.advance)
				time.Sleep(2 * time.Hour) // which the test has not asked for
				c.settle()
				tick := c.get("batch/v1 CronJob tick")
				c.Expect(c.list("batch/v1 Job")).To(HaveLen(test.jobs))
				c.Expect(items(tick, "status.active")).To(HaveLen(test.active))
				last, _ := field(tick, "status.lastScheduleTime").(string)
				c.Expect(strings.TrimSuffix(strings.TrimPrefix(last, "2000-01-"), ":00Z")).To(Equal(test.last))
				c.Expect(field(tick, "status.lastSuccessfulTime") != nil).To(Equal(test.jobs > test.active))
			})
		})
	}
}

func TestAutoscalerFollowsItsLoadWithinItsBounds(t *testing.T) {
	const name = "autoscaling/v2 HorizontalPodAutoscaler web"
	inCluster(t, everything, func(c *cluster) {
		c.create(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
			spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
		c.settle()
		c.Expect(describe(c.get(name))).To(ContainSubstring("AbleToScale=False(FailedGetScale)"))
		c.create(workload("Deployment", "", ""))
		for _, step := range []struct {
			load string
			pods int
			says string
		}{
			{`null`, 2, "ScalingLimited=False"}, {`"9"`, 4, "TooManyReplicas"}, {`"3"`, 3, "DesiredWithinRange"},
			{`null`, 3, "DesiredWithinRange"}, {`"many"`, 3, "ScalingActive=False"}, {`"0"`, 2, "TooFewReplicas"},
		} {
			c.patch(name, `{"metadata":{"annotations":{"reconsim.test/load":`+step.load+`}}}`)
			c.settle()
			c.Expect(c.list("v1 Pod")).To(HaveLen(step.pods), step.load)
			c.Expect(describe(c.get(name))).To(ContainSubstring(step.says))
		}
		for _, replicasASecondLater := range []int{1, 1, 2} { // it stops waiting for someone who undoes its work
			c.patch("apps/v1 Deployment web", `{"spec":{"replicas":1}}`)
			c.pass(time.Second)
			c.Expect(field(c.get("apps/v1 Deployment web"), "spec.replicas")).To(BeEquivalentTo(replicasASecondLater))
			c.settle()
		}
	})
}

func TestEveryNamespaceKeepsTheRootCertificate(t *testing.T) {
	const name = "v1 ConfigMap kube-root-ca.crt"
	inCluster(t, everything, func(c *cluster) {
		c.namespace = "new"
		c.createNamespace()
		for _, damage := range []func(){func() {}, func() { c.delete(name, background) }, func() { c.patch(name, `{"data":{"ca.crt":"x"}}`) }} {
			damage()
			c.settle()
			data, _, _ := unstructured.NestedString(c.get(name).Object, "data", "ca.crt")
			c.Expect(x509.NewCertPool().AppendCertsFromPEM([]byte(data))).To(BeTrue())
		}
		c.delete("v1 Namespace new", background)
		c.settle()
		c.Expect(c.lines("v1 Namespace")).NotTo(ContainElement(ContainSubstring("new")))
	})
}

func TestTokenSecretLivesWithItsAccount(t *testing.T) {
	inCluster(t, everything, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: bot}, secrets: [{name: first}]}`)
		for name, account := range map[string]string{"first": "bot", "second": "bot", "stray": "nobody"} {
			c.create(fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
				metadata: {name: %s, annotations: {kubernetes.io/service-account.name: %s}}}`, name, account))
		}
		c.settle()
		c.Expect(c.lines("v1 Secret")).To(ConsistOf("Secret first", "Secret second"))
		token, _ := base64.StdEncoding.DecodeString(c.text("v1 Secret first", "data.token"))
		c.Expect(base64.RawURLEncoding.DecodeString(strings.Split(string(token), ".")[1])).To(ContainSubstring(`"sub":"system:serviceaccount:default:bot"`))

		c.delete("v1 Secret first", background)
		c.settle()
		c.Expect(field(c.get("v1 ServiceAccount bot"), "secrets")).To(BeNil())
		c.delete("v1 ServiceAccount bot", background)
		c.settle()
		c.Expect(c.list("v1 Secret")).To(BeEmpty())
	})
}

func TestLoadBalancerTakesTimeToComeAndToGo(t *testing.T) {
	const name = "v1 Service web"
	inCluster(t, everything, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}`)
		c.create(`{apiVersion: v1, kind: Service, metadata: {name: other}, spec: {type: LoadBalancer, loadBalancerClass: example.com/lb, ports: [{port: 80}]}}`)
		c.pass(9 * time.Second)
		c.Expect(c.text(name, "status.loadBalancer")).To(Equal("map[]"))
		c.settle()
		c.Expect(c.text(name, "status.loadBalancer.ingress")).To(MatchRegexp(`ip:198\.18\.\S+ ipMode:VIP`))
		c.Expect(c.text("v1 Service other", "status.loadBalancer")).To(Equal("map[]"))

		c.patch(name, `{"spec":{"type":"NodePort"}}`)
		c.settle()
		c.Expect(c.get(name).GetFinalizers()).To(BeEmpty())
		c.patch(name, `{"spec":{"type":"LoadBalancer","loadBalancerIP":"192.0.2.1"}}`)
		c.settle()
		c.Expect(c.text(name, "status.loadBalancer.ingress")).To(ContainSubstring("192.0.2.1"))

		c.delete(name, background)
		c.pass(9 * time.Second)
		c.Expect(describe(c.get(name))).To(ContainSubstring("terminating finalizers=[service.kubernetes.io/load-balancer-cleanup]"))
		c.settle()
		c.Expect(c.lines("v1 Service")).NotTo(ContainElement(ContainSubstring("web")))
	})
}

func TestKubeletWaitsForConfigMapsAndSecrets(t *testing.T) {
	inCluster(t, everything, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {
			volumes: [{name: a, configMap: {name: files}}, {name: unmounted, secret: {secretName: never}}],
			containers: [{name: main, image: v1, volumeMounts: [{name: a, mountPath: /a}], envFrom: [{secretRef: {name: never, optional: true}}],
			env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: password}}}]}]}}`)
		expect := func(state string) {
			c.settle()
			c.Expect(fmt.Sprint(field(items(c.get("v1 Pod p"), "status.containerStatuses")[0], "state"))).To(ContainSubstring(state))
		}
		expect("ContainerCreating")
		c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: files}}`)
		expect(`secret "login" not found reason:CreateContainerConfigError`)
		c.create(`{apiVersion: v1, kind: Secret, metadata: {name: login}}`)
		expect("couldn't find key password in Secret default/login")
		c.patch("v1 Secret login", `{"stringData":{"password":"x"}}`)
		expect("running")
		c.delete("v1 Secret login", background)
		expect("running")
		c.set.CrashPod(c.get("v1 Pod p").GetUID())
		expect("CreateContainerConfigError")
	})
}

func TestCrashedPodFollowsItsRestartPolicy(t *testing.T) {
	for policy, want := range map[string]string{"Always": "phase=Running Ready image=v1 restarts=1", "Never": "phase=Failed"} {
		inCluster(t, builtin.Config{}, func(c *cluster) {
			c.create(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: ` + policy + `, containers: [{name: main, image: v1}]}}`)
			c.settle()
			c.set.CrashPod(c.get("v1 Pod p").GetUID())
			c.pass(time.Second)
			c.Expect(c.text("v1 Pod p", "status.containerStatuses")).To(And(ContainSubstring("exitCode:137"), ContainSubstring("ready:false")))
			c.settle()
			c.Expect(describe(c.get("v1 Pod p"))).To(ContainSubstring(want))
		})
	}
}
