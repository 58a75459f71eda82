package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/projections"
)

// townFlags say which town's storage a command works on.
type townFlags struct{ data, config string }

func (f *townFlags) register(cmd *cobra.Command, verb string) {
	cmd.Flags().StringVar(&f.data, "data", "", verb+" the log in the data directory `DIR`")
	cmd.Flags().StringVar(&f.config, "config", "", verb+" the log of the town that `FILE` configures (default: veratown.yaml)")
}

// load returns the town's configuration, without its rooms.
func (f townFlags) load(cmd *cobra.Command) (*config.Config, error) {
	choices, err := oneSource(cmd)
	if err != nil {
		return nil, err
	}
	if f.data != "" {
		return &config.Config{Data: f.data}, nil
	}
	if _, missing := os.Lstat(config.DefaultFile); f.config == "" && missing != nil {
		return nil, usagef("there is no %s here; say which log with one of %s", config.DefaultFile, choices)
	}
	return config.LoadStorage(cmp.Or(f.config, config.DefaultFile))
}

// oneSource refuses more than one flag that names a log, and lists those that cmd has.
func oneSource(cmd *cobra.Command) (choices string, err error) {
	var names []string
	given := 0
	for _, name := range []string{"data", "config", "from-file"} {
		flag := cmd.Flag(name)
		if flag == nil {
			continue
		}
		names = append(names, "--"+name)
		if flag.Changed {
			given++
			if flag.Value.String() == "" {
				return "", usagef("--%s is empty", name)
			}
		}
	}
	choices = strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	if given > 1 {
		return "", usagef("give only one of %s", choices)
	}
	return choices, nil
}

// sourceFlags say which log an audit command reads.
type sourceFlags struct {
	townFlags
	file string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.townFlags.register(cmd, "read")
	cmd.Flags().StringVar(&f.file, "from-file", "", "read `FILE`, an export or an archive, gzipped or not; - is standard input")
}

// A source is an open log. Nothing in it can write.
type source struct {
	log events.Reader
	// history is the log with its archives, and is nil for a file.
	history *archive.History
	// store holds the projections, and is nil for a file.
	store projections.Store
	// sequential is set if every read of the log scans it from its start.
	sequential bool
	close      func()
}

func (f sourceFlags) open(cmd *cobra.Command) (*source, error) {
	if _, err := oneSource(cmd); err != nil {
		return nil, err
	}
	if f.file != "" {
		file, err := archive.Open(f.file, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		return &source{log: file, sequential: true, close: file.Close}, nil
	}
	cfg, err := f.load(cmd)
	if err != nil {
		return nil, err
	}
	log, err := app.OpenReader(cmd.Context(), cfg)
	if err != nil {
		return nil, err
	}
	store, err := app.OpenStoreReader(cfg)
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	history := archive.NewHistory(log, cfg.ArchiveDir())
	return &source{log: history, history: history, store: store, close: func() {
		history.Close()
		_, _ = store.Close(), log.Close()
	}}, nil
}

// gap says which archive is missing, if one is.
func (s *source) gap(ctx context.Context) (archive.Gap, error) {
	if s.history == nil {
		return archive.Gap{}, nil
	}
	return s.history.Gap(ctx)
}

// timeline returns the way to search the log by time.
func (s *source) timeline() *audit.Timeline {
	if s.sequential {
		return &audit.Timeline{Log: unseekable{s.log}}
	}
	return &audit.Timeline{Log: s.log, Store: s.store}
}

// An unseekable log is read from its start each time, so that a binary search
// would cost far more than it saves.
type unseekable struct{ events.Reader }

func (unseekable) Head(context.Context) (events.Head, error) {
	return events.Head{}, errors.ErrUnsupported
}

func (u unseekable) Base(ctx context.Context) (events.Base, error) {
	return events.BaseOf(ctx, u.Reader)
}

// notePruned says so if q reaches back to events whose archive is missing, so that
// nobody takes a short listing for proof that nothing happened.
func (s *source) notePruned(cmd *cobra.Command, q filter) error {
	base, err := events.BaseOf(cmd.Context(), s.log)
	if err != nil || base.Head.Position == 0 || q.Since.After(base.Time) {
		return err
	}
	// A clock that was ahead can have given the base a later time than what is kept.
	if !q.Since.IsZero() {
		if _, err := s.timeline().Before(cmd.Context(), q.Since); !errors.Is(err, events.ErrPruned) {
			return err
		}
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "The events up to position %d, at %s, were pruned, and their archive is not at hand. To search them, give it to --from-file.\n",
		base.Head.Position, q.clock(base.Time))
	return nil
}

// followInterval is how often --follow looks for new events.
const followInterval = 200 * time.Millisecond

// follow calls poll at intervals until it fails or ctx ends. Being interrupted is
// the normal way to stop, and no error.
func follow(ctx context.Context, poll func() error) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
		if err := poll(); err != nil && ctx.Err() == nil {
			return err
		}
	}
}
