// Package web serves a town over HTTP: the API, its event stream, health,
// metrics and the console. It holds what they share, which is who may ask, from
// where and how much.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/metrics"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/stream"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

const (
	maxConnections = 2048
	maxHeaderBytes = 16 << 10
	// sendBuffer bounds what the system holds for a client that has stopped reading.
	sendBuffer = 64 << 10

	headerTime  = 5 * time.Second
	bodyTime    = 15 * time.Second
	requestTime = 45 * time.Second
	writeTime   = time.Minute // a stream renews it
	idleTime    = time.Minute
)

// A Town is the part of a town that is measured, and asked whether it is ready.
type Town interface {
	metrics.Town
	LogDown() bool
}

// Config describes a server. All but Hosts is required.
type Config struct {
	// Hosts are the names, with or without a port, by which the server may be
	// reached besides localhost and its own addresses.
	Hosts  []string
	Tokens *token.Store
	// API serves all of /api/v1 but the stream, and Render gives an event's JSON.
	API    http.Handler
	Render func(events.Event) ([]byte, error)

	Town     Town
	Rooms    []string // their keys
	Log      events.Reader
	Commits  <-chan struct{} // signals that Log has grown
	Progress func(context.Context) ([]projections.Progress, error)
	Logger   *slog.Logger
}

// A Server is a running HTTP server.
type Server struct {
	cfg     Config
	http    *http.Server
	hub     *stream.Hub
	metrics *metrics.Metrics
	scrape  http.Handler
	quotas  quotas
	served  chan struct{}
	// complaints keeps a lasting fault from filling the log.
	complaints rate.Sometimes
}

// Serve answers requests on l until [Server.Close]. ctx bounds only the start.
func Serve(ctx context.Context, l net.Listener, cfg Config) (_ *Server, err error) {
	s := &Server{cfg: cfg, served: make(chan struct{}), complaints: rate.Sometimes{Interval: time.Minute}}
	s.metrics = metrics.New(metrics.Sources{
		Town: cfg.Town, Rooms: cfg.Rooms, Progress: cfg.Progress,
		Streams: func() (open, resyncs int64) { return s.hub.Consumers(), s.hub.Resyncs() },
	})
	s.scrape = s.metrics.Handler()
	s.hub, err = stream.Start(ctx, stream.Config{
		Log: cfg.Log, Render: cfg.Render, Observe: s.metrics.Observe, Commits: cfg.Commits, Logger: cfg.Logger,
	})
	if err != nil {
		return nil, err
	}
	s.http = &http.Server{
		Handler:           s,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTime,
		ReadTimeout:       bodyTime,
		WriteTimeout:      writeTime,
		IdleTimeout:       idleTime,
		ErrorLog:          slog.NewLogLogger(cfg.Logger.Handler(), slog.LevelWarn),

		DisableGeneralOptionsHandler: true,
	}
	go func() {
		defer close(s.served)
		if err := s.http.Serve(netutil.LimitListener(smallBuffers{l}, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			cfg.Logger.Error("the HTTP server has stopped", "cause", err)
		}
	}()
	return s, nil
}

// Close lets streams send the log's last events and requests finish, until ctx
// ends. Then it cuts off whoever is left.
func (s *Server) Close(ctx context.Context) {
	s.hub.Close(ctx)
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // their clients see the broken link
	}
	<-s.served
}

type smallBuffers struct{ net.Listener }

func (l smallBuffers) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBuffer) // the system's default works too
	}
	return conn, err
}
