// Veratown runs rooms in the online game Bondage Club. Run "veratown --help"
// for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/cli"
)

func main() {
	os.Exit(cli.Main(untilSignal(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// untilSignal returns a context that the first SIGINT or SIGTERM cancels. The
// second one ends the process, with the status that a shell gives to a death
// by that signal.
//
// Importing the Socket.IO library installs a handler of its own, so no command
// can count on a signal's default action.
func untilSignal() context.Context {
	signal.Reset(syscall.SIGQUIT) // take back the goroutine dump
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)

	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		second, _ := (<-signals).(syscall.Signal)
		os.Exit(128 + int(second))
	}()
	return ctx
}
