package sqlitefile

import (
	"context"
	"database/sql"
)

// Statements run a database's frequent queries without parsing them each time,
// which costs SQLite more than most of them do. They end with the database, and
// are safe for concurrent use.
type Statements struct {
	db       *sql.DB
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

// Prepare returns the Statements of db. Those may run any query, but only the
// given ones are kept. One that can't be prepared reports why when it is run.
func Prepare(ctx context.Context, db *sql.DB, queries ...string) Statements {
	s := Statements{db: db, prepared: make(map[string]*sql.Stmt, len(queries))}
	for _, query := range queries {
		if stmt, err := db.PrepareContext(ctx, query); err == nil { //nolint:sqlclosecheck // db's Close does
			s.prepared[query] = stmt
		}
	}
	return s
}

// In returns the same statements within a transaction of their database.
func (s Statements) In(tx *sql.Tx) Statements {
	s.tx = tx
	return s
}

// QueryRowContext is like that of [sql.DB].
func (s Statements) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	switch stmt := s.prepared[query]; {
	case stmt != nil && s.tx != nil:
		return s.tx.StmtContext(ctx, stmt).QueryRowContext(ctx, args...)
	case stmt != nil:
		return stmt.QueryRowContext(ctx, args...)
	case s.tx != nil:
		return s.tx.QueryRowContext(ctx, query, args...)
	}
	return s.db.QueryRowContext(ctx, query, args...)
}

// QueryContext is like that of [sql.DB].
func (s Statements) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	switch stmt := s.prepared[query]; {
	case stmt != nil && s.tx != nil:
		return s.tx.StmtContext(ctx, stmt).QueryContext(ctx, args...)
	case stmt != nil:
		return stmt.QueryContext(ctx, args...)
	case s.tx != nil:
		return s.tx.QueryContext(ctx, query, args...)
	}
	return s.db.QueryContext(ctx, query, args...)
}

// PrepareContext returns a statement that ends with the transaction, which s must be in.
func (s Statements) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt := s.prepared[query]; stmt != nil {
		return s.tx.StmtContext(ctx, stmt), nil
	}
	return s.tx.PrepareContext(ctx, query)
}
