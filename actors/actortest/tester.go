package actortest

import (
	"errors"
	"fmt"
	"runtime"
)

// A tester is what the kit needs of a [testing.TB].
type tester interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Failed() bool
}

// standalone is the tester of a program that is not a Go test.
type standalone struct {
	failures []error
	cleanups []func()
}

// runStandalone runs test as package testing would, and returns its failures.
func runStandalone(test func(tester)) error {
	t := &standalone{}
	await(func() { test(t) })
	for _, cleanup := range t.cleanups {
		await(cleanup)
	}
	return errors.Join(t.failures...)
}

// await runs f on a goroutine that Fatalf may end.
func await(f func()) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		f()
	}()
	<-ended
}

func (t *standalone) Helper()          {}
func (t *standalone) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }
func (t *standalone) Failed() bool     { return t.failures != nil }

func (t *standalone) Errorf(format string, args ...any) {
	t.failures = append(t.failures, fmt.Errorf(format, args...))
}

func (t *standalone) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}
