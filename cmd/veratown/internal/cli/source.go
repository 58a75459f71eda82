package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

// sourceFlags say which log an audit command reads.
type sourceFlags struct{ data, config, file string }

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", "read the log in the data directory `DIR`")
	flags.StringVar(&f.config, "config", "", "read the log of the town that `FILE` configures (default: veratown.yaml)")
	flags.StringVar(&f.file, "from-file", "", "read `FILE`, as \"events --json\" prints it, gzipped or not; - is standard input")
}

// A source is an open log. Nothing in it can write.
type source struct {
	log     events.Reader
	journal projections.JournalStore // nil for a file
	// sequential is set if the log can be read only once, from its start.
	sequential bool
	close      func()
}

func (f sourceFlags) open(cmd *cobra.Command) (*source, error) {
	given := 0
	for _, name := range []string{"data", "config", "from-file"} {
		if flag := cmd.Flag(name); flag.Changed {
			if given++; flag.Value.String() == "" {
				return nil, usagef("--%s is empty", name)
			}
		}
	}
	if given > 1 {
		return nil, usagef("give only one of --data, --config and --from-file")
	}
	if f.file != "" {
		file, err := openEventFile(f.file, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		return &source{log: file, sequential: true, close: file.close}, nil
	}

	dir, err := f.dataDir()
	if err != nil {
		return nil, err
	}
	log, err := sqlitelog.OpenReader(cmd.Context(), dir)
	if errors.Is(err, sqlitelog.ErrNoLog) {
		return nil, fmt.Errorf("%w; a town makes one in its data directory when it first runs", err)
	} else if err != nil {
		return nil, err
	}
	store := sqlitestore.NewReader(dir)
	return &source{log: log, journal: store, close: func() { _, _ = store.Close(), log.Close() }}, nil
}

func (f sourceFlags) dataDir() (string, error) {
	if f.data != "" {
		return f.data, nil
	}
	town, err := config.Load(cmp.Or(f.config, config.DefaultFile))
	if err == nil {
		return town.Data, nil
	}
	if _, missing := os.Lstat(config.DefaultFile); f.config == "" && missing != nil {
		return "", usagef("there is no %s here; say which log to read with --data, --config or --from-file", config.DefaultFile)
	}
	return "", err
}

// seek returns a position from which a read misses no event at or after t. Where
// the log allows it, that is a binary search: time never runs backwards.
func (s *source) seek(ctx context.Context, t time.Time) (uint64, error) {
	if s.sequential || t.IsZero() {
		return 1, nil
	}
	head, err := s.log.Head(ctx)
	if err != nil {
		return 0, err
	}
	low, high := uint64(1), head.Position+1
	for low < high {
		middle, early := low+(high-low)/2, false
		for e, err := range s.log.Read(ctx, middle) {
			if err != nil {
				return 0, err
			}
			early = e.Time.Before(t)
			break
		}
		if early {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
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
