package actors

import "github.com/veratown-bot/veratown/actors/internal/health"

// A Problem is something that keeps a part of the town from working. Its texts are in English.
type Problem struct {
	// Subject is "log", "disk", "movement", "room KEY", "helper KEY", or such as "rule KEY in room KEY".
	Subject, Detail, Fix string
	// Check is "log", "disk", "qualification", "login", "room", "admin", or a feature's name.
	Check string
	// Stops is set if the town, a room or a helper can't work at all.
	Stops bool
}

// Problems returns all that is wrong just now. It never waits for an actor.
func (t *Town) Problems() (all []Problem) {
	for _, p := range t.health().Problems() {
		all = append(all, Problem{p.Subject.String(), p.Detail.String(), p.Fix.String(), p.Check, p.Stops})
	}
	return all
}

// LogDown reports whether the log can't be written.
func (t *Town) LogDown() bool {
	return t.env.LogDown.Load() || t.cfg.LogBlocked != nil && t.cfg.LogBlocked()
}

func (t *Town) health() health.Gauges {
	return health.Gauges{Directory: t.directory, Qualified: &t.qualified, LogDown: t.LogDown, Disk: t.cfg.Disk}
}
