package apiserver_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

var _ = Describe("History", func() {
	var c *cluster
	BeforeEach(func() { c = newCluster(apiserver.Config{HistoryLimit: 4}) })
	watch := func(query string) *apiserver.Watch { return c.do("GET", configMaps+"?watch=1&"+query, "").Watch }
	churn := func(changes int) {
		for i := range changes {
			c.createConfigMap(fmt.Sprint("churn-", i))
		}
	}

	It("resumes a watch after a version, and leaves a peeked event in place", func() {
		from := c.createConfigMap("a").ResourceVersion
		c.createConfigMap("b")
		c.do("DELETE", configMaps+"/a", "")
		w := watch("resourceVersion=" + from)
		first, _ := w.Peek()
		Expect(first.Object.GetName()).To(Equal("b"))
		Expect(drain(w)).To(Equal([]string{"ADDED b", "DELETED a"}))
		Expect(w.Done()).To(BeFalse())
	})

	It("closes a streaming list with a bookmark, and allows no other before it", func() {
		c.createConfigMap("a")
		w := watch("sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true")
		c.createConfigMap("b")
		Expect(w.Bookmark()).To(BeNil())
		Expect(decodeFrame(w.Next()).Type).To(Equal("ADDED"))
		Expect(decodeFrame(w.Next()).Object.Metadata.Annotations).To(HaveKey(metav1.InitialEventsAnnotationKey))
		Expect(drain(w)).To(Equal([]string{"ADDED b"}))
	})

	It("never lets a bookmark pass an event that is still to be sent", func() {
		w, start := watch("allowWatchBookmarks=true"), c.Version()
		c.createConfigMap("a")
		c.do("POST", "/api/v1/namespaces/default/secrets", `{"metadata":{"name":"unwatched"}}`)
		Expect(decodeFrame(w.Bookmark()).Object.Metadata.ResourceVersion).To(Equal(fmt.Sprint(start)))
		Expect(drain(w)).To(HaveLen(1))
		Expect(decodeFrame(w.Bookmark()).Object.Metadata.ResourceVersion).To(Equal(fmt.Sprint(c.Version())))
		Expect(watch("").Bookmark()).To(BeNil())
	})

	It("shows an object that enters and leaves a selection as added and deleted", func() {
		c.createConfigMap("a")
		w := watch("labelSelector=tier%3Dweb")
		c.do("PATCH", configMaps+"/a", `{"metadata":{"labels":{"tier":"web"}}}`)
		c.do("PATCH", configMaps+"/a", `{"metadata":{"labels":{"tier":"db"}}}`)
		Expect(decodeFrame(w.Next()).Type).To(Equal("ADDED"))
		left := decodeFrame(w.Next())
		Expect(left.Type).To(Equal("DELETED"))
		Expect(left.Object.Metadata.Labels).To(HaveKeyWithValue("tier", "web"))
		Expect(left.Object.Metadata.ResourceVersion).To(Equal(fmt.Sprint(c.Version())))
	})

	It("ends a watch with 410 when it falls behind the history, or on demand", func() {
		behind, expired := watch(""), watch("")
		churn(8)
		for w, last := range map[*apiserver.Watch][]byte{behind: behind.Next(), expired: expired.Expire()} {
			Expect(decodeFrame(last).Object.Code).To(Equal(http.StatusGone))
			Expect(w.Done()).To(BeTrue())
			Expect(w.Next()).To(BeNil())
		}
	})

	It("keeps fewer versions of a large object", func() {
		w := watch("")
		for _, name := range []string{"a", "b"} {
			c.do("POST", configMaps, `{"metadata":{"name":"`+name+`"},"data":{"a":"`+strings.Repeat("x", 64<<10)+`"}}`)
		}
		Expect(decodeFrame(w.Next()).Object.Code).To(Equal(http.StatusGone))
	})

	It("pages through the version at which the list began, until that is forgotten", func() {
		c.createConfigMap("a")
		c.createConfigMap("b")
		_, page := decodeList(c.do("GET", configMaps+"?limit=1", ""))
		c.do("DELETE", configMaps+"/b", "")
		rest, _ := decodeList(c.do("GET", configMaps+"?limit=1&continue="+page.GetContinue(), ""))
		Expect(rest).To(Equal([]string{"b"}))
		churn(8)
		Expect(c.try("GET", configMaps+"?continue="+page.GetContinue(), "").Err).To(MatchError(apierrors.IsResourceExpired, "410"))
	})

	It("offers no further page for the Pods of another node", func() {
		const pods = "/api/v1/namespaces/default/pods"
		for _, node := range []string{"a", "b"} {
			c.do("POST", pods, `{"metadata":{"name":"`+node+`"},"spec":{"nodeName":"`+node+`","containers":[{"name":"main","image":"app"}]}}`)
		}
		names, page := decodeList(c.do("GET", pods+"?limit=1&fieldSelector=spec.nodeName%3Da", ""))
		Expect(names).To(Equal([]string{"a"}))
		Expect(page.GetContinue()).To(BeEmpty())
	})

	It("answers from the past only a list that accepts any version", func() {
		c.createConfigMap("a")
		past := c.Version()
		c.createConfigMap("b")
		for query, want := range map[string][]string{"?resourceVersion=0": {"a"}, "": {"a", "b"}} {
			r := request("GET", configMaps+query, "")
			r.AsOf = past
			names, _ := decodeList(c.Serve(r))
			Expect(names).To(Equal(want))
		}
	})
})
