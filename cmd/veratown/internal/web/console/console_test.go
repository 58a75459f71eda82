package console_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/console"
)

func TestFilesAreServedUnderAStrictPolicy(t *testing.T) {
	ask := func(method, path, etag string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
		r.Header.Set("If-None-Match", etag)
		console.Handler().ServeHTTP(w, r)
		return w
	}
	for path, kind := range map[string]string{"/": "text/html", "/main.js": "text/javascript", "/css/map.css": "text/css", "/icon.svg": "image/svg"} {
		w := ask(http.MethodGet, path, "")
		policy := w.Header().Get("Content-Security-Policy")
		if w.Code != http.StatusOK || !strings.HasPrefix(w.Header().Get("Content-Type"), kind) ||
			!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %d, %v", path, w.Code, w.Header())
		}
		if again := ask(http.MethodGet, path, w.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s, unchanged: %d", path, again.Code)
		}
	}
	for _, path := range []string{"/css/", "/nothing.js", "/../console.go"} {
		if w := ask(http.MethodGet, path, ""); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, w.Code)
		}
	}
	if w := ask(http.MethodPost, "/", ""); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("a POST: %d", w.Code)
	}
}
