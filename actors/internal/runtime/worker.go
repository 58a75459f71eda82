package runtime

// A worker runs one mailbox on one goroutine. A new goroutine for each turn,
// which is protoactor's way, spends more on growing its stack than on the turn.
type worker struct {
	// runs never blocks a sender, as a mailbox is scheduled only while it is idle.
	runs    chan func()
	stopped bool // set from within a run
}

func startWorker() *worker {
	w := &worker{runs: make(chan func(), 1)}
	go func() {
		for !w.stopped {
			(<-w.runs)()
		}
	}()
	return w
}

func (w *worker) schedule(run func()) { w.runs <- run }
