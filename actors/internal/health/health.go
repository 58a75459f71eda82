// Package health makes the one list of what is wrong with a town. The API, the console,
// "!status", "veratown health" and doctor all show it.
//
// The list is made from gauges each time that it is asked for, so a problem is gone as soon
// as it is mended. Its texts name no account and no path, since a room's admins read them.
package health

import (
	"sync/atomic"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/internal/diskspace"
)

// A Problem is a [feature.Problem] of any part of the town, and how grave it is.
type Problem struct {
	Subject, Detail, Fix feature.Text
	// Check is doctor's name for what has gone wrong.
	Check string
	// Stops is set if the town, a room or a helper can't work at all.
	Stops bool
}

// Gauges are what problems are read from. None of them blocks.
type Gauges struct {
	Directory *directory.Town
	Qualified *atomic.Bool
	LogDown   func() bool
	// Disk may be nil.
	Disk func() (free, size uint64)
}

// Problems returns those of the log and the disk, then those of the accounts, then the rest.
func (g Gauges) Problems() (all []Problem) {
	if g.LogDown() {
		all = append(all, Problem{Check: "log", Stops: true, Subject: feature.Textf("log"),
			Detail: feature.Textf("The log can't be written, so the bot takes no orders."),
			Fix:    feature.Textf("Free some disk space, start the log's database, or end the program that locks it. The bot's output has the cause."),
		})
	}
	if g.Disk != nil {
		if free, size := g.Disk(); (diskspace.Space{Free: free, Size: size}).Low() {
			all = append(all, Problem{Check: "disk", Subject: feature.Textf("disk"),
				Detail: feature.Textf("The data directory's disk is nearly full: %d of %d MiB are free.", free>>20, size>>20),
				Fix:    feature.Textf(`Free some space, or run "veratown prune" with --archive on another disk.`),
			})
		}
	}
	for a := range g.Directory.Accounts {
		all = append(all, account{a, g.Directory}.problems()...)
	}
	if !g.Qualified.Load() {
		all = append(all, Problem{Check: "qualification", Subject: feature.Textf("movement"),
			Detail: feature.Textf("Movement is off: the checks have not passed on this server."),
			Fix:    feature.Textf(`The console's Movement page leads you through them, and so does "veratown qualify".`),
		})
	}
	for _, r := range g.Directory.Rooms() {
		for name, p := range r.Problems.All {
			all = append(all, Problem{Check: name, Subject: feature.Textf("%s in room %s", p.Subject, r.Key), Detail: p.Detail, Fix: p.Fix})
		}
	}
	return all
}
