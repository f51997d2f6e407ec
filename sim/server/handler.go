package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const bookmarkInterval = time.Minute

// openPaths need no token, as on the real server.
var openPaths = []string{"/healthz", "/livez", "/readyz", "/version"}

// A handler puts the API server behind HTTP.
type handler struct {
	api      *apiserver.Server
	users    *users
	operator *operator // nil unless there are faults
	wakeups  wakeups
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller := h.users.authenticate(r, h.api)
	response := h.answer(r, caller)
	maps.Copy(w.Header(), response.Header)
	w.Header().Set("Content-Type", response.ContentType)
	w.Header().Set("Cache-Control", "no-cache, private")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(response.Code)
	if response.Watch == nil {
		_, _ = w.Write(response.Body)
		return
	}
	ctx, cancel := watchContext(r)
	defer cancel()
	h.streamTo(ctx, w, caller, response.Watch)
}

func (h *handler) answer(r *http.Request, caller *authenticationv1.UserInfo) (response *apiserver.Response) {
	if caller == nil && !slices.Contains(openPaths, r.URL.Path) {
		return apiserver.ErrorResponse(&apiserver.Request{}, apierrors.NewUnauthorized("Unauthorized"))
	}
	request, err := apiserver.ParseRequest(r)
	if err != nil {
		return apiserver.ErrorResponse(request, err)
	}
	if request.Caller = caller; caller == nil {
		request.As = nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "reconsim has a bug: %s %s: %v\n%s", r.Method, r.URL.Path, cause, debug.Stack())
			response = apiserver.ErrorResponse(request, apierrors.NewInternalError(fmt.Errorf("reconsim has a bug: %v", cause)))
		}
	}()
	return h.serve(r.Context(), request)
}

func watchContext(r *http.Request) (context.Context, context.CancelFunc) {
	if seconds, _ := strconv.ParseInt(r.URL.Query().Get("timeoutSeconds"), 10, 32); seconds > 0 {
		return context.WithTimeout(r.Context(), time.Duration(seconds)*time.Second)
	}
	return context.WithCancel(r.Context())
}

// stream sends a watch's events at the client's pace. A client that does not read blocks only this goroutine.
func (h *handler) stream(ctx context.Context, w http.ResponseWriter, watch *apiserver.Watch) {
	bookmarks := time.NewTicker(bookmarkInterval)
	defer bookmarks.Stop()
	for {
		changed, redefined := h.wakeups.next(watch.Resource())
		if !drain(ctx, w, watch) {
			return
		}
		select {
		case <-changed:
		case <-redefined:
		case <-bookmarks.C:
			_, _ = w.Write(watch.Bookmark())
		case <-ctx.Done():
			_, _ = w.Write(watch.Bookmark())
			return
		}
	}
}

// drain sends what the watch has, and reports whether more can follow.
func drain(ctx context.Context, w http.ResponseWriter, watch *apiserver.Watch) bool {
	for frame := watch.Next(); frame != nil; frame = watch.Next() {
		if _, err := w.Write(frame); err != nil || ctx.Err() != nil {
			return false
		}
	}
	return http.NewResponseController(w).Flush() == nil && !watch.Done()
}
