package runtime

// Supervised returns a builder whose core, if it can't be started, releases what
// it holds and tells giveUp why, in place of stopping the town.
func Supervised(giveUp func(error), build Builder) Builder {
	return func(sh *Scope) (Core, State) {
		sh.GiveUp = func(err error) {
			if sh.OnClose != nil {
				sh.OnClose()
			}
			giveUp(err)
		}
		return build(sh)
	}
}
