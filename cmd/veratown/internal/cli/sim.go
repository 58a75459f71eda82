package cli

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc/bcsim"
)

func newSimCommand() *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "sim",
		Short: "Run a simulated Bondage Club server",
		Long: `Sim runs a Socket.IO server that answers as the game's does, rate limit and
silent drops included. It prints its address, and runs until it is interrupted.

It starts with no accounts, takes any number of AccountCreate requests, and
forgets everything when it stops. As in the game, clients meet only if each of
them sends an Origin header.`,
		Example: `  veratown sim
  veratown sim --listen 127.0.0.1:0    # any free port`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSim(cmd, addr) },
	}
	cmd.Flags().StringVar(&addr, "listen", "127.0.0.1:4288", "the `HOST:PORT` to listen on; without a host, 127.0.0.1")
	return cmd
}

func runSim(cmd *cobra.Command, addr string) error {
	host, port, err := net.SplitHostPort(addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return usagef("--listen: %q is not a host and a port, such as 127.0.0.1:4288", addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := bcsim.NewServer(bcsim.Options{}).Listen(net.JoinHostPort(host, port))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if _, err = fmt.Fprintln(cmd.OutOrStdout(), "Listening on", listener.URL()); err == nil {
		<-cmd.Context().Done()
	}
	return errors.Join(err, listener.Close())
}
