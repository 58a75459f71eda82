package script

import (
	"os"
	"syscall"
	"time"
	"unsafe"
)

func executable() (string, error) { return os.Executable() }

func settle() {}

func pollableStdin() *os.File { return os.Stdin }

// ownGroup gives the child no console. Ctrl-C, or closing the window, would otherwise
// end it while the bot still needs it to stop in good order.
func ownGroup() *syscall.SysProcAttr {
	const detachedProcess = 0x8
	return &syscall.SysProcAttr{CreationFlags: detachedProcess}
}

// thisProcess is the handle by which any process names itself. No question about it fails.
const thisProcess = ^syscall.Handle(0)

// processorTime returns how long this process's threads have run.
func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	_ = syscall.GetProcessTimes(thisProcess, &created, &exited, &kernel, &user)
	length := func(t syscall.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return length(kernel) + length(user)
}

var getProcessMemoryInfo = syscall.NewLazyDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

// residentBytes returns how much memory this process has.
func residentBytes() int64 {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, pageFaults uint32
		peak, workingSet uintptr
		_                [6]uintptr
	}
	_, _, _ = getProcessMemoryInfo.Call(uintptr(thisProcess), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int64(counters.workingSet)
}
