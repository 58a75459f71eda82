package helpers

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// A fitter holds, by helper, what calls off the item set that it is applying.
type fitter map[string]func()

// fitted is the result of "helper fitting start", in the words of a task's outcome.
type fitted struct {
	Result string       `json:"result"`
	Reason string       `json:"reason,omitempty"`
	Words  feature.Text `json:"words"`
}

func (f fitted) Text() feature.Text { return f.Words }

// start counts a set as done only if every piece is.
func (f fitter) start(ctx feature.Context, _ feature.Caller, args struct {
	Helper    helper          `arg:"helper" form:"helper"`
	Set       world.ItemSet   `arg:"set"`
	Member    bc.MemberNumber `arg:"member"`
	Requester bc.MemberNumber `arg:"requester,option" help:"A member who must stay an admin throughout."`
}, done func(fitted, error)) (err error) {
	d := feature.Dressing{Member: args.Member, ItemSet: args.Set.Key, Requester: args.Requester, Helper: args.Helper.Key}
	f[d.Helper], err = ctx.Dress(d, func(all feature.Fittings) {
		if all.Changed() && !ctx.Ours(d.Member) {
			notice := feature.Textf("%s, a helper of mine, has changed your outfit. /bot outfit release takes off what it put on.", args.Helper.Member)
			_ = feature.Say(ctx, feature.Message{Type: bc.Whisper, To: d.Member, Words: notice, Folded: true}, nil) // it is well formed
		}
		result := fitted{Result: "done", Words: all.Text()}
		if failed := all.Failed(); len(failed) > 0 {
			result.Result, result.Reason = "failed", failed[0].Reason
		}
		done(result, nil)
	})
	return err
}

func (f fitter) stop(_ feature.Context, _ feature.Caller, args struct {
	Helper helper `arg:"helper" form:"helper"`
}) (feature.Text, error) {
	if callOff := f[args.Helper.Key]; callOff != nil {
		callOff()
	}
	return feature.Textf("Helper %s applies no more pieces.", args.Helper.Key), nil
}
