// Package apilist holds the test that keeps the module's exported API as it was
// promised. See docs/compatibility.md.
package apilist
