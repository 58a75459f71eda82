package logtest

import (
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
)

// A Server is a backend that keeps logs on a database server.
type Server struct {
	// URL names one host on loopback, without TLS, so that a proxy can stand between.
	URL string
	// Open opens a town's log, and creates it if need be.
	Open func(ctx context.Context, url, town string) (events.Log, error)
	// SetFormat overwrites the format that is stored with a town's log. Open must
	// take format 1, and refuse 1000 with [events.ErrNewerFormat].
	SetFormat func(t *testing.T, town string, format int)
}

// RunServer is [Run], and then the checks that need a second writer or a network
// that fails. Each check uses a new town.
func RunServer(t *testing.T, s Server) {
	Run(t, func(t *testing.T) func() (events.Log, error) {
		town := rand.Text()
		return func() (events.Log, error) { return s.Open(t.Context(), s.URL, town) }
	})
	for _, test := range []struct {
		name string
		run  func(*serverFixture)
	}{
		{"SecondWriter", testSecondWriter},
		{"TownsAreApart", testTownsAreApart},
		{"LostAnswer", testLostAnswer},
		{"FollowAcrossOutage", testFollowAcrossOutage},
		{"NewerFormat", testNewerFormat},
		{"CredentialsStayOutOfErrors", testCredentials},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := &serverFixture{fixture: &fixture{T: t}, Server: s, town: rand.Text(), link: flaky.New(t, s.URL)}
			f.log = f.another(s.URL, f.town)
			test.run(f)
		})
	}
}

// A serverFixture's own log does not go through its link.
type serverFixture struct {
	*fixture
	Server
	town string
	link *flaky.Proxy
}

func (f *serverFixture) another(url, town string) events.Log {
	f.Helper()
	log, err := f.Open(f.Context(), url, town)
	f.must(err)
	f.Cleanup(func() { f.must(log.Close()) })
	return log
}

func testSecondWriter(f *serverFixture) {
	second := f.another(f.URL, f.town)
	want := f.append(2)
	if err := second.Append(f.Context(), new(Writer).Commit(f, notes(1, "other")...)); !errors.Is(err, events.ErrConflict) {
		f.Errorf("got %v, want ErrConflict", err)
	}
	f.holds(append(want, f.writer.Append(f, second, notes(1, "taken over")...)...))
}

func testTownsAreApart(f *serverFixture) {
	want := f.append(2)
	other := f.another(f.URL, f.town+"-2")
	pruned := new(Writer).Append(f, other, notes(5, "other")...)
	if p, ok := other.(events.Pruner); ok {
		f.must(p.Prune(f.Context(), baseAfter(pruned)))
	}
	f.holds(want)
}

func testLostAnswer(f *serverFixture) {
	log := f.another(f.link.URL, f.town)
	first := f.append(2)
	commit := f.writer.Commit(f, notes(3, "the answer to this is lost")...)
	stored := f.follow(f.log, commit[0].Position)
	f.link.MuteAfter("the answer to this is lost")
	ctx, giveUp := context.WithCancel(f.Context())
	defer giveUp()
	answer := make(chan error, 1)
	go func() { answer <- log.Append(ctx, commit) }()
	f.same(stored(3), commit)
	f.link.Down()
	giveUp()
	if err := <-answer; err == nil || errors.Is(err, events.ErrConflict) {
		f.Fatalf("without an answer, Append returned %v", err)
	}

	f.link.Up()
	err := log.Append(f.Context(), commit)
	for tries := 0; err != nil && !errors.Is(err, events.ErrConflict) && tries < 10; tries++ {
		err = log.Append(f.Context(), commit)
	}
	f.must(err)
	next := f.writer.Append(f, log, notes(1, "next")...)
	f.same(stored(1), next)
	f.holds(slices.Concat(first, commit, next))
}

// A watchedLog tells when a read has failed.
type watchedLog struct {
	events.Log
	failed chan struct{}
}

func (l watchedLog) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		for e, err := range l.Log.Read(ctx, from) {
			if err != nil {
				select {
				case l.failed <- struct{}{}:
				default:
				}
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func testFollowAcrossOutage(f *serverFixture) {
	log := f.another(f.link.URL, f.town)
	polled := watchedLog{log, make(chan struct{}, 1)}
	want := f.append(5)
	followers := []func(int) []events.Event{f.follow(log, 1), f.follow(polled, 1)}
	expect := func(want []events.Event) {
		for _, next := range followers {
			f.same(next(len(want)), want)
		}
	}
	expect(want)
	f.link.Down()
	want = slices.Concat(f.append(2), f.append(3))
	<-polled.failed
	f.link.Up()
	expect(want)
	expect(f.append(1))
}

func testNewerFormat(f *serverFixture) {
	want := f.append(2)
	f.SetFormat(f.T, f.town, 1000)
	// A second refusal shows that the first left the format alone.
	for range 2 {
		if _, err := f.Open(f.Context(), f.URL, f.town); !errors.Is(err, events.ErrNewerFormat) {
			f.Fatalf("got %v, want ErrNewerFormat", err)
		}
	}
	f.SetFormat(f.T, f.town, 1)
	f.holds(want)
}

func testCredentials(f *serverFixture) {
	f.link.Down()
	scheme, rest, _ := strings.Cut(f.link.URL, "://")
	rest = rest[strings.LastIndex(rest, "@")+1:]
	for _, url := range []string{
		"hush:hush@" + rest, "hush:hush%zz@" + rest, "hush:1/hush@" + rest, "hush:hush@hush@" + rest,
		"hush:hush hush@" + rest, "hush:1?hush@" + rest, "hush:hush@127.0.0.1:port/db", "hush:hush@" + rest + "&tls=%zz",
	} {
		ctx, cancel := context.WithTimeout(f.Context(), patience/200)
		_, err := f.Open(ctx, scheme+"://"+url, f.town)
		cancel()
		if err == nil || strings.Contains(err.Error(), "hush") {
			f.Errorf("%s: got %v, want an error without the credentials", url, err)
		}
	}
}
