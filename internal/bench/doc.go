// Package bench measures a whole town in wall time: real sockets to the
// simulator on loopback, the durable SQLite log, and players who report each
// move after 500 ms, as the game's client does.
//
// It holds only benchmarks. Each reports its figures beside their goals, and
// fails only if the run itself went wrong. See docs/performance.md.
package bench
