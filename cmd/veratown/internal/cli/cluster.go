package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/cluster"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// clusterFlags make run one node of several.
type clusterFlags struct {
	cmd     *cobra.Command
	address string
	lease   time.Duration
}

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	f := &clusterFlags{cmd: cmd}
	cmd.Flags().StringVar(&f.address, "cluster", "", "share the towns with other nodes, through etcd at `URL`: etcd://[user@]host:port[,host:port], or etcds:// for TLS")
	cmd.Flags().DurationVar(&f.lease, "lease", cluster.DefaultLease, "how long a town stays with a node that has gone silent")
	return f
}

// parse returns nil if no cluster was asked for.
func (f *clusterFlags) parse() (*cluster.Config, error) {
	switch {
	case !f.cmd.Flags().Changed("cluster") && f.cmd.Flags().Changed("lease"):
		return nil, usagef("--lease needs --cluster")
	case !f.cmd.Flags().Changed("cluster"):
		return nil, nil
	case f.lease < cluster.MinLease || f.lease > cluster.MaxLease || f.lease%time.Second != 0:
		return nil, usagef("--lease: want whole seconds from %v to %v, not %v", cluster.MinLease, cluster.MaxLease, f.lease)
	}
	address, err := cluster.ParseAddress(config.Unquote(f.address))
	if err != nil {
		return nil, usagef("--cluster: %w", err)
	}
	return &cluster.Config{Address: address, Lease: f.lease, Name: app.NodeName()}, nil
}

// runNode runs those of the towns that this node is elected for.
func runNode(ctx context.Context, cfg cluster.Config, towns []config.Town, logger *slog.Logger) error {
	if err := checkShared(towns); err != nil {
		return err
	}
	cfg.Towns, cfg.Logger = len(towns), logger
	node, err := cluster.Join(ctx, cfg)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer node.Close()
	logger.Info("starting as a node", "node", cfg.Name, "etcd", cfg.Address.String(), "lease", cfg.Lease, "towns", len(towns))
	return runTowns(ctx, towns, node, logger)
}

func checkShared(towns []config.Town) error {
	var problems []error
	first := map[string]string{}
	for _, t := range towns {
		if t.Config == nil {
			continue
		}
		name := electionOf(t.Config)
		if err := app.CheckShared(t.Config); err != nil {
			problems = append(problems, fmt.Errorf("town %s: %w", t.Name, err))
		} else if other, taken := first[name]; taken {
			problems = append(problems, fmt.Errorf(`%s and %s would share the election %q; give each its own "town"`, other, t.File, name))
		}
		first[name] = t.File
	}
	return errors.Join(problems...)
}
