package web

import "golang.org/x/sys/windows"

// Windows never returns syscall.EADDRINUSE, which Go only makes up there.
const errAddressInUse = windows.WSAEADDRINUSE
