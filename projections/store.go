package projections

// A Store keeps every projection of one town. It is safe for concurrent use.
type Store interface {
	JournalStore
	// Close releases the store.
	Close() error
}
