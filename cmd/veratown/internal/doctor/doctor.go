// Package doctor finds what would keep a town from running well, and says how to
// fix it.
//
// It logs in only while it holds the town's lock and right after a claim of its
// own, so it evicts no bot that shares the log. A running bot is asked instead.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/diskspace"
)

// answerTime bounds each wait for the server, a store or the running bot.
const answerTime = 15 * time.Second

// A Status is how a check came out.
type Status string

// The statuses of a [Finding].
const (
	OK   Status = "ok"
	Warn Status = "warn" // the town runs, but not all of it works
	Fail Status = "fail" // the town, a room or a helper can't run
	Skip Status = "skip" // the check could not be made
)

// A Finding is the result of one check. It holds no secret.
type Finding struct {
	Status Status `json:"status"`
	Check  string `json:"check"`
	// Subject is "room KEY", "helper KEY", such as "rule KEY in room KEY", or empty for the town.
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

// Options adjust [Examine].
type Options struct {
	// Dialer reaches the configured server.
	Dialer socket.Dialer
	// NoLogin skips the checks that need a login.
	NoLogin bool
	// Report is called with each finding as it is made.
	Report func(Finding)
}

type exam struct {
	Options
	cfg *config.Config
}

// Examine checks cfg's town. The only error is ctx's.
func Examine(ctx context.Context, cfg *config.Config, opts Options) error {
	e := exam{opts, cfg}
	e.Report = func(f Finding) {
		if ctx.Err() == nil { // after that, every check fails for no fault of the town's
			opts.Report(f)
		}
	}
	condition, running, known := e.checkLog(ctx)
	if !known {
		e.checkDisk()
	}
	e.checkProjections(ctx)
	e.checkKey(condition.SealedWith, running)
	accounts := e.accounts(running)
	portTaken := !e.checkHTTP(running)
	reached := e.checkServer(ctx)
	for _, a := range accounts {
		switch {
		case running:
			e.checkRunning(a, condition)
		case e.NoLogin:
			a.say(Skip, "login", "", "--no-login was given.")
		case portTaken:
			a.say(Skip, "login", "", "What has the HTTP port may be a bot with this account, which a login would evict.")
		case !known || !reached || a.password.Reveal() == "":
			a.say(Skip, "login", "", "It needs the password, the log and the server.")
		default:
			e.checkLogin(ctx, a)
		}
	}
	e.checkQualification(condition, known)
	e.reportProblems(condition)
	return ctx.Err()
}

func (e exam) say(status Status, check, fix, format string, args ...any) {
	e.Report(Finding{Status: status, Check: check, Detail: fmt.Sprintf(format, args...), Fix: fix})
}

// checkLog asks the running bot or, if there is none, starts the town without its
// rooms. known is false if neither can be done.
func (e exam) checkLog(ctx context.Context) (c control.Condition, running, known bool) {
	where := "SQLite in " + e.cfg.Data
	if e.cfg.Log != "" {
		where = config.Redact(e.cfg.Log)
	}
	asking, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	c, err := control.Checkup.Ask(asking, e.cfg.Data, struct{}{})
	if err == nil {
		if !hasProblem(c, "log") {
			e.say(OK, "log", "", "A running bot writes it (%s), and answers for its accounts.", where)
		}
		return c, true, true
	} else if !errors.Is(err, control.ErrNoBot) {
		e.say(Fail, "log", "Restart the bot.", "%v", err)
		return c, false, false
	}
	s, stop, err := app.Target(e.cfg).Start(ctx)
	if err == nil {
		c, err = s.Condition(), stop()
	}
	switch {
	case err == nil:
		e.say(OK, "log", "", "It can be read and written (%s).", where)
	case errors.Is(err, sqlitelog.ErrLocked):
		e.say(Warn, "log", "If a bot is starting or stopping, try again in a few seconds.", "Nothing answers on the control socket, and %v", err)
	case errors.Is(err, app.ErrElsewhere):
		e.say(Warn, "log", "Run doctor where that bot runs.", "%v", err)
	case e.cfg.Log == "":
		e.say(Fail, "log", `Make "data" a directory that this user can write. If the log is damaged, run "veratown verify".`, "%v", err)
	default:
		e.say(Fail, "log", `Start the database, or correct the URL in "log".`, "%v", err)
	}
	return c, false, err == nil
}

func (e exam) checkProjections(ctx context.Context) {
	where, fix := "SQLite in "+e.cfg.Data, `Run "veratown rebuild".`
	if e.cfg.Projections != "" {
		where, fix = config.Redact(e.cfg.Projections), `Start the database, or correct the URL in "projections".`
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	store, err := app.OpenStoreReader(e.cfg)
	if err == nil {
		_, err = store.Checkpoint(ctx, "journal")
		err = errors.Join(err, store.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.say(Warn, "projections", fix, "Audits will be slow until they can be read: %v", err)
		return
	}
	e.say(OK, "projections", "", "They are kept in %s.", where)
}

func (e exam) checkKey(sealedWith []string, running bool) {
	restore := fmt.Sprintf("Restore %s from a backup, or put the key in %s.", e.cfg.KeyPath(), config.KeyEnv)
	key, err := e.cfg.Key()
	_, noLink := os.Lstat(e.cfg.KeyPath())
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || noLink == nil) {
		e.say(Fail, "town key", restore, "%v", err)
		return
	}
	missing := slices.DeleteFunc(slices.Clone(sealedWith), func(id string) bool { return key != nil && id == key.ID() })
	switch {
	case key == nil && running:
		e.say(Warn, "town key", restore, "The running bot has a key, but it is neither in its file nor in this environment.")
	case len(missing) > 0:
		e.say(Fail, "town key", restore, "The log holds secrets, such as door codes, sealed with a key that is missing: %s.", strings.Join(missing, ", "))
	case key == nil:
		e.say(OK, "town key", "", "There is none yet; the first run makes %s.", e.cfg.KeyPath())
	default:
		e.say(OK, "town key", "", "Its ID is %s.", key.ID())
	}
}

// checkHTTP reports false if the port can't be had.
func (e exam) checkHTTP(running bool) bool {
	if e.cfg.HTTP == "" {
		e.say(OK, "http", "", "It is off.")
		return true
	}
	tokens, err := token.Open(e.cfg.Data, os.Environ())
	if err == nil {
		_, err = tokens.List()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.say(Fail, "http", "Correct the token, or delete the tokens' file to have new ones made.", "%v", err)
	}
	if running {
		e.say(OK, "http", "", "The running bot's address is %s.", app.URLOf(e.cfg))
		return true
	}
	l, err := web.Listen(e.cfg.HTTP)
	if err != nil {
		detail, fix, _ := strings.Cut(err.Error(), "; ")
		e.say(Fail, "http", fix, "%s", detail)
		return false
	}
	_ = l.Close() // it has served nobody
	e.say(OK, "http", "", "%s is free.", e.cfg.HTTP)
	return true
}

func (e exam) checkServer(ctx context.Context) bool {
	l, err := dial(ctx, e.Dialer)
	if err != nil {
		e.say(Fail, "server", `Check "server" and this machine's network; the game may be down.`, "%s: %v", e.cfg.Server, err)
		return false
	}
	l.close()
	e.say(OK, "server", "", "%s answers.", e.cfg.Server)
	return true
}

func (e exam) checkQualification(c control.Condition, known bool) {
	switch {
	case !known:
		e.say(Skip, "qualification", "", "It needs the log.")
	case c.Server != e.cfg.Server:
		e.say(Warn, "qualification", "Restart the bot.", "The running bot uses another server, %s.", c.Server)
	case !hasProblem(c, "qualification"):
		e.say(OK, "qualification", "", "Movement is on.")
	}
}

func hasProblem(c control.Condition, check string) bool {
	return slices.ContainsFunc(c.Problems, func(p actors.Problem) bool { return p.Check == check })
}

// reportProblems passes on the town's own list, word for word.
func (e exam) reportProblems(c control.Condition) {
	for _, p := range c.Problems {
		f := Finding{Status: Warn, Check: p.Check, Detail: p.Detail, Fix: p.Fix}
		if p.Stops {
			f.Status = Fail
		}
		if strings.Contains(p.Subject, " ") { // one word names a part of the town itself
			f.Subject = p.Subject
		}
		e.Report(f)
	}
}

// checkDisk is for a town that can't be asked, as on a disk that is full.
func (e exam) checkDisk() {
	if space, err := diskspace.Of(e.cfg.Data); err == nil && space.Low() {
		e.say(Warn, "disk", `Free some space, or run "veratown prune" with --archive on another disk.`, "The disk of %s is nearly full: %v.", e.cfg.Data, space)
	}
}
