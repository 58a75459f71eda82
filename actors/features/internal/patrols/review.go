package patrols

import (
	"errors"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// sameGround reports whether a walk that is possible in a is so in b.
func sameGround(a, b *bc.Room) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Map == b.Map && slices.Equal(a.Settings.Admin, b.Settings.Admin) && slices.Equal(a.Settings.Whitelist, b.Settings.Whitelist)
}

func sameSite(a, b feature.Site) bool {
	return a.Definitions == b.Definitions && sameGround(a.Room, b.Room)
}

// check returns why def can't be walked, or [errUnseen] if that can't be told yet.
func (p *patrols) check(ctx feature.Context, def Patrol) error {
	s := newSurvey(ctx, 0)
	if _, runs := s.Sites[p.home]; !runs {
		return errUnseen
	}
	h, err := findHelper(ctx, def.Helper)
	if err != nil {
		return err
	}
	s.Helper = h.Member
	if h.At != nil && slices.Contains(def.Rooms(p.home), h.Room) {
		return s.Check(def, &spot{h.Room, *h.At})
	}
	return s.Check(def, nil)
}

// review checks the patrols if they or a room have changed, and reports each fault once.
func (p *patrols) review(ctx feature.Context) {
	all := enabled(ctx.Definitions())
	if len(all) == 0 {
		return
	}
	sites := newSurvey(ctx, 0).Sites
	changed := !maps.EqualFunc(sites, p.checked, sameSite)
	if changed {
		p.checked = sites
	}
	for _, def := range all {
		if changed {
			p.judge(ctx, def)
		}
		if st := p.state.Standings[def.Key]; st.Fault != "" && !st.Reported && alert(ctx, p.complaint(def)) {
			ctx.Record(Reported{Ref{def.Key}})
		}
	}
}

// doubt has the next review check everything, as the helper has moved or logged in.
func (p *patrols) doubt() { p.checked = nil }

func (p *patrols) judge(ctx feature.Context, def Patrol) {
	err, st := p.check(ctx, def), p.state.Standings[def.Key]
	switch {
	case errors.Is(err, errUnseen):
	case err != nil && st.Fault == "":
		ctx.Record(Invalidated{Ref{def.Key}, err.Error()})
		for _, room := range def.Rooms(p.home) {
			if room != p.home {
				ctx.RunIn(room, "patrol alert", map[string]any{"text": "From room " + p.home + ": " + p.complaint(def)}, nil)
			}
		}
	case err == nil && st.Fault != "":
		back := Revalidated{Ref{def.Key}}
		ctx.Record(back)
		if st.Reported {
			alert(ctx, back.Describe())
		}
	}
}

func (p *patrols) complaint(def Patrol) string {
	st := p.state.Standings[def.Key]
	text := Invalidated{Ref{def.Key}, st.Fault}.Describe()
	if st.running() {
		text += " Until that is mended, " + def.Helper + " wanders in its room."
	}
	return text
}

// alert whispers to the admins in the room, and reports whether there was one.
func alert(ctx feature.Context, text string) (told bool) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if room.IsAdmin(m.Number) && m.Number != room.Self && !ctx.Ours(m.Number) {
				ctx.Whisper(m.Number, text)
				told = true
			}
		}
	}
	return told
}

func passOn(ctx feature.Context, _ feature.Caller, args struct {
	Text string `arg:"text,rest"`
}) (feature.Text, error) {
	if !alert(ctx, args.Text) {
		return feature.Textf("No admin is here."), nil
	}
	return feature.Textf("The admins here are told."), nil
}
