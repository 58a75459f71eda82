// Package systemtest tests whole towns on real storage.
package systemtest
