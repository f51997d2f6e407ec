package server_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	typedv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/sim/server"
)

// ownConnection returns a client that shares its connection with no other.
func ownConnection(config *rest.Config, namespace string) typedv1.ConfigMapInterface {
	config.Dial = (&net.Dialer{}).DialContext
	return kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(namespace)
}

// increment adds one to a counter by read, modify and write, for as long as it meets conflicts.
func increment(ctx context.Context, c typedv1.ConfigMapInterface) error {
	for {
		counter, err := c.Get(ctx, "counter", metav1.GetOptions{})
		if err != nil {
			return err
		}
		n, _ := strconv.Atoi(counter.Data["n"])
		counter.Data = map[string]string{"n": strconv.Itoa(n + 1)}
		if _, err = c.Update(ctx, counter, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
			return err
		}
	}
}

var _ = Describe("Many clients", func() {
	const clients, rounds, writesPerRound = 50, 2, 3

	It("lose no write and no event", func(ctx SpecContext) {
		s := start(server.Options{})
		namespace := newNamespace(ctx, connect(s.Config()))
		setup := ownConnection(s.Config(), namespace)
		Expect(setup.Create(ctx, configMap(namespace, "counter"), metav1.CreateOptions{})).NotTo(BeNil())
		board, err := setup.Create(ctx, configMap(namespace, "board"), metav1.CreateOptions{})
		Expect(err).NotTo(HaveOccurred())

		seen := make([][]int, clients)
		var all sync.WaitGroup
		for i := range clients {
			all.Go(func() {
				defer GinkgoRecover()
				c := ownConnection(s.Config(), namespace)
				w, err := c.Watch(ctx, metav1.ListOptions{ResourceVersion: board.ResourceVersion, FieldSelector: "metadata.name!=kube-root-ca.crt"})
				Expect(err).NotTo(HaveOccurred())
				defer w.Stop()
				for round := range rounds {
					name := fmt.Sprintf("%d-%d", i, round)
					Expect(c.Create(ctx, configMap(namespace, name), metav1.CreateOptions{})).NotTo(BeNil())
					Expect(c.Patch(ctx, "board", types.MergePatchType, fmt.Appendf(nil, `{"data":{%q:""}}`, name), metav1.PatchOptions{})).NotTo(BeNil())
					Expect(increment(ctx, c)).To(Succeed())
				}
				for len(seen[i]) < clients*rounds*writesPerRound {
					obj, ok := (<-w.ResultChan()).Object.(*corev1.ConfigMap)
					Expect(ok).To(BeTrue(), "the watch ended after %d events", len(seen[i]))
					version, _ := strconv.Atoi(obj.ResourceVersion)
					seen[i] = append(seen[i], version)
				}
			})
		}
		all.Wait()

		Expect(setup.Get(ctx, "counter", metav1.GetOptions{})).To(HaveField("Data", HaveKeyWithValue("n", strconv.Itoa(clients*rounds))))
		Expect(setup.Get(ctx, "board", metav1.GetOptions{})).To(HaveField("Data", HaveLen(clients*rounds)))
		Expect(seen).To(HaveEach(Equal(slices.Compact(slices.Sorted(slices.Values(seen[0]))))))
	}, SpecTimeout(5*time.Minute))

	It("are not held up by a watcher that reads nothing", func(ctx SpecContext) {
		const writes, size = 40, 512 << 10 // far more than the connection can buffer
		s := start(bare())
		w, err := ownConnection(s.Config(), "default").Watch(ctx, metav1.ListOptions{})
		Expect(err).NotTo(HaveOccurred())
		defer w.Stop()
		writer := ownConnection(s.Config(), "default")
		for i := range writes {
			obj := configMap("default", fmt.Sprint("large-", i))
			obj.Data = map[string]string{"a": strings.Repeat("x", size)}
			Expect(writer.Create(ctx, obj, metav1.CreateOptions{})).NotTo(BeNil())
		}
		for i := range writes {
			Expect((<-w.ResultChan()).Object).To(HaveField("Name", fmt.Sprint("large-", i)))
		}
	}, SpecTimeout(5*time.Minute))
})
