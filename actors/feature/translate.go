package feature

import (
	"cmp"
	"slices"
)

// spareActions is how long the send queue may get for copies of a message: what BC takes at once.
const spareActions = 14

// sayInLanguages is [Say] for a message with Words.
func sayInLanguages(ctx Context, m Message, then func(Outcome)) error {
	all := translations(ctx, m)
	var result Outcome
	var firstErr error
	open := 0
	for _, one := range all {
		err := Say(ctx, one, func(o Outcome) {
			// That one reader has left is no failure of a message for the room.
			if result.Reason == "" && (!one.isCopy || o.Reason != TargetLeft) {
				result = o
			}
			if open--; open == 0 && then != nil {
				then(result)
			}
		})
		if firstErr = cmp.Or(firstErr, err); err == nil {
			open++
		}
	}
	if open > 0 {
		return nil
	}
	return firstErr
}

// packets counts those that messages take. A long text takes several.
func packets(messages []Message) (n int) {
	for _, m := range messages {
		n += len(m.parts())
	}
	return n
}

// translations returns the plain messages that stand for m. BC can't leave a member out of a
// message to the room, so readers of several languages each get their own. If the queue has no
// room for that, all get the room's language, and as far as there is room the others theirs too.
func translations(ctx Context, m Message) []Message {
	words := m.Words
	m.Words, m.Text = Text{}, ctx.RenderFor(max(m.To, 0), words)
	room := ctx.Room()
	if m.To != Everyone || room == nil {
		return []Message{m}
	}
	var copies []Message
	byLanguage := map[string]string{ctx.Language(0): m.Text}
	for _, reader := range room.Members {
		if reader.Number == room.Self || ctx.Ours(reader.Number) {
			continue
		}
		language := ctx.Language(reader.Number)
		if _, known := byLanguage[language]; !known {
			byLanguage[language] = ctx.RenderFor(reader.Number, words)
		}
		own := m
		own.To, own.Text, own.isCopy = reader.Number, byLanguage[language], true
		copies = append(copies, own)
	}
	if len(copies) == 0 {
		return []Message{m}
	}
	others := slices.DeleteFunc(slices.Clone(copies), func(c Message) bool { return c.Text == m.Text })
	switch spare := spareActions - int(ctx.Status().Queued); {
	case !slices.ContainsFunc(copies, func(c Message) bool { return c.Text != copies[0].Text }):
		m.Text = copies[0].Text
	case packets(copies) <= spare:
		return copies
	case packets(others)+len(m.parts()) <= spare:
		return append([]Message{m}, others...)
	}
	return []Message{m}
}
