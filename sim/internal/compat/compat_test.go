package compat

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"reflect"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

func TestTheVersionsInGoModFit(t *testing.T) {
	NewWithT(t).Expect(Check()).To(Succeed())
}

func TestAMisfitIsNamedByItsVersion(t *testing.T) {
	g := NewWithT(t)
	fieldHasGone := func() bool { return Controller{reflect.ValueOf(struct{}{})}.Reconciler() != nil }
	g.Expect(check([]probe{{controllerRuntime, "see reconciles", fieldHasGone}})).To(MatchError(MatchRegexp(
		`^this reconsim does not support controller-runtime v0\.\d+\.\d+: with it, reconsim cannot see reconciles\. Nothing is wrong with your`)))
	g.Expect(check([]probe{{goRuntime, "read", func() bool { return false }}})).To(MatchError(ContainSubstring("Go " + runtime.Version())))
}

func TestALabelOutlastsTheUsersOwn(t *testing.T) {
	ctx := pprof.WithLabels(context.Background(), pprof.Labels("ours", "kept"))
	pprof.Do(ctx, pprof.Labels("theirs", "added"), func(context.Context) {
		NewWithT(t).Expect([]string{Label("ours"), Label("theirs"), Label("none")}).To(Equal([]string{"kept", "added", ""}))
	})
}

func TestProcessesThatRaceForANameAllGetIt(t *testing.T) {
	var group sync.WaitGroup
	for range 200 {
		group.Go(func() {
			if _, err := controller.New("same", &probeManager{names: NewNames()}, controller.Options{Reconciler: succeeds}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestAFatalPanicIsRead(t *testing.T) {
	g := NewWithT(t)
	value, died, ok := FatalPanic("a log line\npanic: out of luck\n\ngoroutine 7 [running]:\n" + Self().Stack + "\ngoroutine 1 [sleep]:\n")
	g.Expect(ok).To(BeTrue())
	g.Expect(value).To(Equal("out of luck"))
	g.Expect(died.UserFrame()).To(HavePrefix("compat.TestAFatalPanicIsRead (compat_test.go:"))
}

func TestAPackageIsNamedAsItIsImported(t *testing.T) {
	g := NewWithT(t)
	reader := Goroutine{Stack: "gopkg.in/fsnotify%2ev1.(*Watcher).read(0x1)\n\t/mod/gopkg.in/fsnotify.v1@v1.4.7/inotify.go:192 +0x1f"}
	g.Expect(reader.UserFrame()).To(Equal("fsnotify.v1.(*Watcher).read (inotify.go:192)"))
	g.Expect(reader.Trimmed()).To(HavePrefix("gopkg.in/fsnotify.v1.(*Watcher).read\n"))
}

func TestTheElectionRecorderIsFound(t *testing.T) {
	g := NewWithT(t)
	mgr, err := manager.New(&rest.Config{Transport: http.NewFileTransport(http.Dir(t.TempDir()))}, manager.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(electionRecorderStart(mgr)).NotTo(BeNil())
	g.Expect(electionRecorderStart(&probeManager{Manager: mgr})).To(BeNil())
}

func TestAMutedManagerStillTakesEvents(t *testing.T) {
	g := NewWithT(t)
	mgr, err := manager.New(&rest.Config{Transport: http.NewFileTransport(http.Dir(t.TempDir()))}, manager.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	MuteRecorders(mgr)
	mgr.GetEventRecorder("op").Eventf(&corev1.Pod{}, nil, corev1.EventTypeNormal, "Made", "Make", "made")
	mgr.GetEventRecorderFor("op").Event(&corev1.Pod{}, corev1.EventTypeNormal, "Made", "made") //nolint:staticcheck // Operators still use it.
	g.Expect(*fieldOf[events.EventBroadcaster](mgr, "cluster", "recorderProvider", "broadcaster")).To(Equal(mute{}))
}

func TestTheLibrariesErrorsAreRecognised(t *testing.T) {
	g := NewWithT(t)
	g.Expect(IsNoKindMatch(fmt.Errorf("as text: %s", (&meta.NoKindMatchError{}).Error()))).To(BeTrue())
	g.Expect(IsNoKindMatch(errors.New("another"))).To(BeFalse())

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer taken.Close()
	config := &rest.Config{Transport: http.NewFileTransport(http.Dir(t.TempDir()))}
	_, err = manager.New(config, manager.Options{HealthProbeBindAddress: taken.Addr().String()})
	g.Expect(err).To(MatchError(func(err error) bool { return IsListenFailure(err.Error()) }, "a failure to listen"))
}
