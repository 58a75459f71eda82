// Package systemtest tests whole towns on real storage, and under `make faults`
// the built program: see docs/developers/reliability.md.
package systemtest
