package runtime

// Reload replaces the core with a new one, whose state comes from the writer.
// Its timers are dropped. Its actions go on and are logged, but nobody hears
// how they end. It also revives a core that was given up.
func (s *Scope) Reload() {
	s.DropCalls()
	for _, t := range s.tickets {
		t.then = nil
	}
	s.failedStarts = 0
	s.load()
}

// Dismiss drops the core's timers, and cancels its actions without telling it.
// Whispers are spared: what it has said is still delivered.
func (s *Scope) Dismiss() {
	s.DropCalls()
	for _, t := range s.tickets {
		t.then = nil
		if t.Kind != "reply" {
			s.Cancel(t)
		}
	}
}
