package cli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

func newSimCommand() *cobra.Command {
	var addr string
	var accounts []string
	cmd := &cobra.Command{
		Use:   "sim",
		Short: "Run a simulated Bondage Club server",
		Long: `Sim runs a Socket.IO server that answers as the game's does, rate limit and
silent drops included. It prints its address, and runs until it is interrupted.

It starts with only the accounts that --account names, takes any number of
AccountCreate requests, and forgets everything when it stops. As in the game,
clients meet only if each of them sends an Origin header.`,
		Example: `  veratown sim
  VERATOWN_PASSWORD=secret veratown sim --account townbot
  veratown sim --listen 127.0.0.1:0    # any free port`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSim(cmd, addr, accounts) },
	}
	cmd.Flags().StringVar(&addr, "listen", "127.0.0.1:4288", "the `HOST:PORT` to listen on; without a host, 127.0.0.1")
	cmd.Flags().StringArrayVar(&accounts, "account", nil, "start with the account `NAME`, whose password comes from "+config.DefaultPasswordEnv+"; repeats")
	return cmd
}

func runSim(cmd *cobra.Command, addr string, accounts []string) error {
	host, port, err := net.SplitHostPort(addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return usagef("--listen: %q is not a host and a port, such as 127.0.0.1:4288", addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	server := bcsim.NewServer(bcsim.Options{})
	password := strings.TrimSpace(os.Getenv(config.DefaultPasswordEnv))
	for _, name := range accounts {
		if password == "" {
			return usagef("--account: put its password in the environment variable %s", config.DefaultPasswordEnv)
		} else if _, err := server.AddAccount(config.Unquote(name), password); err != nil {
			return usagef("--account: %w", err)
		}
	}
	listener, err := server.Listen(net.JoinHostPort(host, port))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if _, err = fmt.Fprintln(cmd.OutOrStdout(), "Listening on", listener.URL()); err == nil {
		<-cmd.Context().Done()
	}
	return errors.Join(err, listener.Close())
}
