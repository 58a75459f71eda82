package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/dirlock"
	"github.com/veratown-bot/veratown/internal/private"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

// A Reader is a log that is open for reading.
type Reader interface {
	events.Reader
	Close() error
}

// OpenReader opens cfg's log, whether or not its bot runs. It changes nothing.
func OpenReader(ctx context.Context, cfg *config.Config) (Reader, error) {
	if cfg.Log == "" {
		if err := checkLocal(cfg.Data); err != nil {
			return nil, err
		}
		log, err := sqlitelog.OpenReader(ctx, cfg.Data)
		if errors.Is(err, events.ErrNoLog) {
			return nil, fmt.Errorf("%w; a town makes one in its data directory when it first runs", err)
		} else if err != nil {
			return nil, err
		}
		return log, nil
	}
	log, err := dialReader(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := archive.Complete(ctx, log); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}

// openWriter takes the data directory's lock, wherever the log is, and opens the log.
func openWriter(ctx context.Context, cfg *config.Config, stops *closers) (log archive.Log, err error) {
	if cfg.Log == "" {
		log, err = sqlitelog.Open(ctx, cfg.Data)
	} else {
		held, lockErr := dirlock.Take(cfg.Data)
		if lockErr != nil {
			return nil, lockErr
		}
		stops.add(func(context.Context) error { return held.Unlock() })
		log, err = dialWriter(ctx, cfg)
	}
	if err != nil {
		return nil, err
	}
	stops.add(func(context.Context) error { return log.Close() })
	return log, nil
}

// holdLog opens a log that a town may go on from. A guest is refused one that a
// bot on another data directory may be writing.
func holdLog(ctx context.Context, cfg *config.Config, guest bool, stops *closers) (archive.Log, error) {
	if cfg.Log == "" {
		if err := checkLocal(cfg.Data); err != nil {
			return nil, err
		}
		return openLocalLog(ctx, cfg.Data, stops)
	}
	log, err := openWriter(ctx, cfg, stops)
	if err == nil {
		err = archive.Complete(ctx, log)
	}
	if err == nil && guest {
		return whileIdle(ctx, cfg, log)
	}
	return log, err
}

// openLog opens the log for a town that is about to claim it.
func openLog(ctx context.Context, cfg *config.Config, opts Options, stops *closers) (archive.Log, events.Log, error) {
	log, err := holdLog(ctx, cfg, opts.guest, stops)
	if err != nil || cfg.Log == "" {
		return log, log, err
	}
	head, err := log.Head(ctx)
	if err != nil {
		return nil, nil, err
	}
	if head.Position == 0 {
		opts.Logger.Warn(`the log is empty, so this is a new town; to move one here, stop and use "veratown export" and "veratown import"`,
			"log", config.Redact(cfg.Log), "town", cfg.Town)
	}
	if opts.Lease != nil {
		log = leasedLog{log, opts}
	}
	return log, log, writeSignpost(cfg, signpost{Owner: owner()})
}

func newScratchLog() (events.Log, *events.Key) { return memlog.New(), nil }

// newKey reads the town key. A bot outside a cluster makes one if there is none; it
// asks for the log so that only the holder of the lock does.
func newKey(_ events.Log, cfg *config.Config, opts Options, logger *slog.Logger) (*events.Key, error) {
	if opts.guest && !opts.seals {
		return nil, nil
	}
	key, err := cfg.Key()
	if !errors.Is(err, fs.ErrNotExist) || opts.Lease != nil {
		return key, err
	}
	path := cfg.KeyPath()
	if _, missing := os.Lstat(path); missing == nil {
		return nil, err // a link to a key that is not there now
	}
	err = private.MkdirAll(filepath.Dir(path))
	if err == nil {
		err = wholefile.WriteBytes(path, []byte(events.NewKeyText()+"\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("make the town key: %w", err)
	}
	logger.Info("made a town key; keep a copy with your backups", "file", path)
	return cfg.Key()
}

// Import stores an export in cfg's log, which must be empty.
func Import(ctx context.Context, cfg *config.Config, export archive.Checked) (err error) {
	var stops closers
	defer func() { err = errors.Join(err, stops.close(ctx)) }()
	log, err := openWriter(ctx, cfg, &stops)
	if err != nil {
		return err
	}
	if err := export.Into(ctx, log); err != nil {
		return err
	}
	return writeSignpost(cfg, signpost{Imported: export.Summary().Head})
}
