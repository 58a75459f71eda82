package control

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARequestIsNotReadPastTheLimit(t *testing.T) {
	const excess = 1 << 20
	body, w := strings.NewReader(`"`+strings.Repeat("x", maxRequestSize+excess)), httptest.NewRecorder()
	Qualify.handler(Services{})(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", body))
	if !strings.Contains(w.Body.String(), "too large") || body.Len() < excess {
		t.Errorf("the answer is %q, with %d bytes left", w.Body, body.Len())
	}
}
