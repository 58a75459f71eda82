//go:build unix

package web

import "syscall"

const errAddressInUse = syscall.EADDRINUSE
