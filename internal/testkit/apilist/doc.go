// Package apilist holds the test that keeps the module's exported API as it was
// promised. See docs/developers/compatibility.md.
package apilist
