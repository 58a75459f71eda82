package sqlitelog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/sqlitefile"
	"github.com/veratown-bot/veratown/internal/storage/chain"
)

var errForeign = errors.New("the file is some other program's database")

const (
	fileName = "events.db"
	// The file's header holds both, as application_id and user_version.
	applicationID = 0x56544c47 // "VTLG"
	format        = 1
)

// The table has no index but its key. Time runs forwards until the clock is set back,
// and an ID tells its time, so a binary search over positions finds either.
const schema = `
CREATE TABLE events (
	position    INTEGER PRIMARY KEY,
	commit_at   INTEGER NOT NULL, -- first position of the append
	stream      TEXT NOT NULL,
	version     INTEGER NOT NULL,
	type        TEXT NOT NULL,
	schema      INTEGER NOT NULL,
	time        INTEGER NOT NULL, -- milliseconds since 1970
	id          TEXT NOT NULL,
	correlation TEXT NOT NULL,
	causation   TEXT NOT NULL,
	by          TEXT NOT NULL,
	data        BLOB NOT NULL,
	hash        BLOB NOT NULL
);
CREATE TABLE base (
	id       INTEGER PRIMARY KEY CHECK (id = 1),
	position INTEGER NOT NULL, -- events up to here count as gone, even if a crash left some
	hash     TEXT NOT NULL,
	base     BLOB NOT NULL     -- JSON
);
CREATE TABLE snapshots (
	id       INTEGER PRIMARY KEY, -- the highest is the newest
	position INTEGER NOT NULL,
	hash     TEXT NOT NULL,
	state    BLOB NOT NULL
);`

// A querier is a database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// checkFormat returns [events.ErrNoLog] if the database is blank, and nil only if it
// is a log of the current format.
func checkFormat(ctx context.Context, q querier) error {
	var application, version, tables int
	err := q.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return err
	case application == 0 && version == 0 && tables == 0:
		return events.ErrNoLog
	case application != applicationID || version < 1:
		return errForeign
	}
	return chain.CheckFormat(version, format)
}

// initialize makes a blank database an empty log.
func initialize(ctx context.Context, db *sql.DB) error {
	if err := checkFormat(ctx, db); !errors.Is(err, events.ErrNoLog) {
		return err
	}
	// This lets a prune shrink the file. It can be set only outside a transaction.
	if _, err := db.ExecContext(ctx, "PRAGMA auto_vacuum = FULL; VACUUM"); err != nil {
		return err
	}
	return sqlitefile.Update(ctx, db, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, schema+fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, format))
		return err
	})
}
