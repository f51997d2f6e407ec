package controller

import (
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "example.com/guestbook/api/v1"
)

var _ = Describe("A Guestbook", func() {
	var book *v1.Guestbook
	greeting := func() (string, error) {
		err := k8sClient.Get(ctx, client.ObjectKeyFromObject(book), book)
		return book.Status.Greeting, err
	}
	page := func() error { return k8sClient.Get(ctx, client.ObjectKeyFromObject(book), &corev1.ConfigMap{}) }

	BeforeEach(func() {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
		Expect(k8sClient.Create(ctx, namespace)).To(Succeed())
		book = &v1.Guestbook{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "book"}}
		Expect(k8sClient.Create(ctx, book)).To(Succeed())
	})

	It("is defaulted and validated", func() {
		Expect(book.Spec.Greeting).To(Equal("hello"))
		tooLong := client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"greeting":"far more than twenty letters"}}`))
		Expect(k8sClient.Patch(ctx, book, tooLong)).To(MatchError(ContainSubstring("Too long")))
	})

	It("follows an edit", func() {
		Eventually(greeting).Should(Equal("hello"))
		book.Spec.Greeting = "welcome"
		Expect(k8sClient.Update(ctx, book)).To(Succeed())
		Eventually(greeting).Should(Equal("welcome"))
	})

	It("leaves its page behind, with no garbage collector", func() {
		Eventually(page).Should(Succeed())
		Expect(k8sClient.Delete(ctx, book)).To(Succeed())
		Consistently(page, 20*time.Second, time.Second).Should(Succeed())
	})

	if os.Getenv("GUESTBOOK_CARELESS_SPECS") != "" {
		It("has a page after a nap", func() {
			time.Sleep(time.Second)
			Expect(page()).To(Succeed())
		})

		It("is never right", func() {
			Eventually(greeting).Should(Equal("goodbye"))
		})
	}
})
