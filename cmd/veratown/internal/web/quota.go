package web

import (
	"net/http"
	"regexp"
	"sync"

	"golang.org/x/time/rate"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
)

// A class is a kind of request, with a budget of its own for each token, so that
// a client that reads too much can still cancel a route.
type class struct {
	name string
	// perSecond is at least 1, which makes one second the longest wait.
	perSecond, burst int
	// open and allOpen bound the requests under way: of one token, and of all.
	open, allOpen int
}

var (
	reading   = class{name: "reads", perSecond: 100, burst: 300, open: 64, allOpen: 256}
	writing   = class{name: "changes", perSecond: 30, burst: 100, open: 64, allOpen: 256}
	streaming = class{name: "streams", perSecond: 50, burst: 300, open: 256, allOpen: 1024}
)

var postPath = regexp.MustCompile(`^/api/v1/rooms/[^/]+/(preview|do)$`)

// classOf counts a read-only token's commands as reads: the town refuses it any other.
func classOf(r *http.Request, id token.Identity) class {
	var posted string
	if match := postPath.FindStringSubmatch(r.URL.EscapedPath()); match != nil && r.Method == http.MethodPost {
		posted = match[1]
	}
	switch {
	case isRead(r) && r.URL.Path == streamPath:
		return streaming
	case isRead(r), posted == "preview", posted == "do" && id.ReadOnly:
		return reading
	}
	return writing
}

// quotas has entries only for valid tokens. The zero value is ready for use.
type quotas struct {
	mu   sync.Mutex
	used map[quotaKey]*quota
	open map[class]int
}

type quotaKey struct {
	token string
	class class
}

type quota struct {
	rate *rate.Limiter
	open int
}

// take admits a request, which then calls release, or says why not.
func (q *quotas) take(w http.ResponseWriter, token string, c class) (release func(), _ *problem.Problem) {
	refuse := func(format string, limit int) (func(), *problem.Problem) {
		w.Header().Set("Retry-After", "1")
		return nil, problem.New(http.StatusTooManyRequests, "rate_limited", format, limit, c.name)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used == nil {
		q.used, q.open = map[quotaKey]*quota{}, map[class]int{}
	}
	used := q.used[quotaKey{token, c}]
	if used == nil {
		used = &quota{rate: rate.NewLimiter(rate.Limit(c.perSecond), c.burst)}
		q.used[quotaKey{token, c}] = used
	}
	switch {
	case used.open >= c.open:
		return refuse("A token may have %d %s under way at once.", c.open)
	case q.open[c] >= c.allOpen:
		return refuse("The server has %d %s under way, which is its limit.", c.allOpen)
	case !used.rate.Allow():
		return refuse("A token may start %d %s a second.", c.perSecond)
	}
	used.open++
	q.open[c]++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		used.open--
		q.open[c]--
	}, nil
}
