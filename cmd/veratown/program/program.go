// Package program is the whole veratown program, for building one with features of your own.
package program

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/cli"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/internal/footprint"
)

// Main runs the command line and exits. Every room has these features after the built-in
// ones, and so do the world file, the HTTP API and the audit commands.
func Main(features ...func() feature.Feature) {
	go footprint.Keep()
	os.Exit(cli.Main(custom.With(untilSignal(), features), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// untilSignal returns a context that SIGINT, SIGTERM or SIGHUP cancels. A second
// SIGINT or SIGTERM ends the process, with the status that a shell gives to a death
// by that signal. SIGHUP never does, because a terminal that closes may send several.
//
// Importing the Socket.IO library installs a handler of its own, so no command
// can count on a signal's default action.
func untilSignal() context.Context {
	signal.Reset(syscall.SIGQUIT) // take back the goroutine dump
	signals, hangups := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it, and Notify would undo that
		signal.Notify(hangups, syscall.SIGHUP)
	}

	ctx, cancel := context.WithCancel(context.Background())
	stop := func() {
		// The same signal may have ended the reader of our output, such as tee.
		signal.Ignore(syscall.SIGPIPE)
		cancel()
	}
	go func() {
		<-hangups
		stop()
	}()
	go func() {
		<-signals
		stop()
		second, _ := (<-signals).(syscall.Signal)
		os.Exit(128 + int(second))
	}()
	return ctx
}
