package feature

// Within returns the definitions as the game with that key sees them.
func Within(in Definitions, game string) Definitions {
	found, _ := in.Find("game", game)
	g, _ := found.(renamer)
	return within{in, g}
}

type renamer interface {
	RoomKey(in Definitions, kind, key string) (string, bool)
}

type within struct {
	Definitions
	game renamer
}

func (w within) Find(kind, key string) (Definition, int) {
	if w.game != nil {
		if roomKey, known := w.game.RoomKey(w.Definitions, kind, key); known {
			return w.Definitions.Find(kind, roomKey)
		}
	}
	return nil, 0
}
