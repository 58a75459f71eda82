// Package bench measures a whole town in wall time: real sockets on loopback, the
// durable SQLite log, and players who report each move after 500 ms, as the game's
// client does.
//
// It holds only benchmarks. Each reports its figures beside their goals, and
// fails only if the run itself went wrong. BenchmarkSpeed has the headline
// figures. See docs/developers/performance.md.
package bench
