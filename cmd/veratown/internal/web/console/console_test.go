package console_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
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
	page := ask(http.MethodGet, "/", "").Body.String()
	folder := regexp.MustCompile(`"modulepreload" href="\.(/\w+/)map/drawing.js"`).FindStringSubmatch(page)[1]
	for path, kind := range map[string]string{
		"/": "text/html", folder + "main.js": "text/javascript", folder + "css/map.css": "text/css", folder + "icon.svg": "image/svg",
	} {
		w := ask(http.MethodGet, path, "")
		if kept := strings.Contains(w.Header().Get("Cache-Control"), "immutable"); kept != (path != "/") || !strings.Contains(page, path) {
			t.Errorf("%s is not in the page, or is cached as %q", path, w.Header().Get("Cache-Control"))
		}
		policy := w.Header().Get("Content-Security-Policy")
		if w.Code != http.StatusOK || !strings.HasPrefix(w.Header().Get("Content-Type"), kind) ||
			!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %d, %v", path, w.Code, w.Header())
		}
		if again := ask(http.MethodGet, path, w.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s, unchanged: %d", path, again.Code)
		}
	}
	for _, path := range []string{folder + "css/", folder + "nothing.js", "/0123456789abcdef/main.js", "/../console.go"} {
		if w := ask(http.MethodGet, path, ""); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, w.Code)
		}
	}
	if w := ask(http.MethodPost, "/", ""); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("a POST: %d", w.Code)
	}
}
