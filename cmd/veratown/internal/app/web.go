package app

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/api"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

const (
	// urlName is the file that tells commands where a running bot listens.
	urlName = "http.url"
	// drainTime lets streams send the town's last events.
	drainTime = 250 * time.Millisecond
)

// commits signals that the log has grown. It has one receiver, or none.
type commits chan struct{}

func newCommits() commits { return make(commits, 1) }

func (c commits) signal() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// A port is where the town serves HTTP, and who may use it. It is nil if it doesn't.
type port struct {
	listener net.Listener
	tokens   *token.Store
}

func (p *port) url() string { return web.URL(p.listener.Addr().String()) }

// openPort asks for the log, so that a second bot on one data directory hears of
// the lock rather than of the port.
func openPort(_ events.Log, cfg *config.Config, opts Options, logger *slog.Logger, stops *closers) (*port, error) {
	if cfg.HTTP == "" || opts.guest || opts.Scratch {
		return nil, nil
	}
	tokens, err := token.Open(cfg.Data, os.Environ())
	if err != nil {
		return nil, err
	}
	l, err := web.Listen(cfg.HTTP)
	if err != nil {
		return nil, err
	}
	stops.add(func(context.Context) error {
		_ = l.Close() // the server has done so, if it started
		return nil
	})
	if made, err := tokens.Init(); err != nil {
		return nil, err
	} else if made {
		logger.Info("made the first HTTP tokens", "file", tokens.Path())
	}
	if at, ok := l.Addr().(*net.TCPAddr); ok && !at.IP.IsLoopback() {
		logger.Warn("HTTP is open beyond this machine, and tokens travel unencrypted: keep it behind a TLS proxy or on a private network", "http", cfg.HTTP)
	}
	return &port{l, tokens}, nil
}

// A Qualifier is the HTTP API's. Close ends its run, as the town stops.
type Qualifier interface {
	api.Qualifier
	Close(context.Context) error
}

func serveHTTP(ctx context.Context, p *port, cfg *config.Config, opts Options, town *actors.Town, rooms rooms,
	log *archive.History, grown commits, store projections.Store, runners runners, stops *closers,
) error {
	if p == nil {
		return nil
	}
	catalog, err := events.NewCatalog(actors.EventTypes(opts.Features...)...)
	if err != nil {
		return err
	}
	var keys []string
	for _, r := range rooms {
		keys = append(keys, r.Key)
	}
	var qualifier Qualifier
	if opts.Qualifier != nil {
		qualifier = opts.Qualifier(town, cfg, opts)
		stops.add(qualifier.Close)
	}
	name, _, _ := net.SplitHostPort(cfg.HTTP)
	server, err := web.Serve(ctx, p.listener, web.Config{
		Hosts: slices.DeleteFunc(append([]string{name}, cfg.HTTPHosts...), func(h string) bool { return h == "" }),
		API: api.New(api.Config{
			Town: town, Rooms: rooms, Features: opts.Features, Log: log, Catalog: catalog, Store: store, Facts: cfg.Catalog.Map,
			Progress: runners.Progress, Qualifier: qualifier, Version: opts.Version, Started: time.Now(), Logger: opts.Logger,
		}),
		Render: func(e events.Event) ([]byte, error) { return api.EventJSON(catalog, e) },
		Tokens: p.tokens, Town: town, Rooms: keys, Log: log, Commits: grown, Progress: runners.Progress, Logger: opts.Logger,
	})
	if err != nil {
		return err
	}
	// Without the file, commands go by the configuration, so it may fail.
	note := filepath.Join(cfg.Data, urlName)
	_ = os.WriteFile(note, []byte(p.url()+"\n"), 0o600)
	stops.add(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, drainTime)
		defer cancel()
		_ = os.Remove(note)
		server.Close(ctx)
		return nil
	})
	return nil
}

// URL returns where the town serves HTTP, or "" if it doesn't.
func (a *App) URL() string {
	if a.port == nil {
		return ""
	}
	return a.port.url()
}

// ConsoleLink returns a link to the console that holds the admin token. The town
// must serve HTTP.
func (a *App) ConsoleLink() (string, error) {
	t, err := a.port.tokens.Get(token.Admin)
	return web.ConsoleLink(a.URL(), t.Secret), err
}

// URLOf returns where cfg's bot serves HTTP or, if none runs, where it will. That
// is "" if it is not known.
func URLOf(cfg *config.Config) string {
	if text, err := os.ReadFile(filepath.Join(cfg.Data, urlName)); err == nil {
		return strings.TrimSpace(string(text))
	} else if cfg.HTTP == "" || strings.HasSuffix(cfg.HTTP, ":0") {
		return ""
	}
	return web.URL(cfg.HTTP)
}
