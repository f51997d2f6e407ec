package host

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
)

// A webhookServer is a webhook.Server without a socket.
type webhookServer struct {
	mux           http.ServeMux
	used, started atomic.Bool
}

func (s *webhookServer) NeedLeaderElection() bool { return false }

func (s *webhookServer) WebhookMux() *http.ServeMux { return &s.mux }

func (s *webhookServer) Register(path string, hook http.Handler) {
	s.mux.Handle(path, hook)
	s.used.Store(true)
}

func (s *webhookServer) Start(ctx context.Context) error {
	s.started.Store(true)
	defer s.started.Store(false)
	<-ctx.Done()
	return nil
}

func (s *webhookServer) StartedChecker() healthz.Checker {
	return func(*http.Request) error {
		if !s.started.Load() {
			return errors.New("webhook server has not been started yet")
		}
		return nil
	}
}

// handler returns the hook at path, whose requests end with the process.
func (s *webhookServer) handler(process *Process, path string) http.Handler {
	hook, pattern := s.mux.Handler(&http.Request{Method: http.MethodPost, URL: &url.URL{Path: path}})
	if pattern == "" || !s.started.Load() {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(process.own(r.Context()))
		defer cancel()
		defer context.AfterFunc(process.ctx, cancel)()
		defer process.Enter()()
		serveReview(hook, w, r.WithContext(ctx))
	})
}

// serveReview hands controller-runtime's own handler the review as it is, since that would scan its JSON four times.
func serveReview(hook http.Handler, w http.ResponseWriter, r *http.Request) {
	plain, _ := hook.(*admission.Webhook)
	review := webhook.ReviewOf(r)
	if plain == nil || plain.WithContextFunc != nil || review == nil {
		hook.ServeHTTP(w, r)
		return
	}
	response := plain.Handle(r.Context(), admission.Request{AdmissionRequest: *review.Request.DeepCopy()})
	_, _ = w.Write(codec.MarshalJSON(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: &response.AdmissionResponse}))
}
