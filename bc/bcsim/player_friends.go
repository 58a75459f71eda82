package bcsim

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/bc"
)

const friendRequest = "ChatRoomFriendRequestAdd"

// maxBeepUnits is how much of a beep a client keeps, in UTF-16 units.
const maxBeepUnits = 1000

// A Beep is one that a player's client has shown.
type Beep struct {
	From bc.MemberNumber
	Text string
	// Room is the sender's, if the beep gave it away.
	Room string
}

// social is what a player knows of other accounts.
type social struct {
	friends, requests []bc.MemberNumber
	beeps             []Beep
}

// Befriend adds member n to the player's friends, and sends n a friend request.
func (p *Player) Befriend(n bc.MemberNumber) *Call {
	return p.inRoom("befriend "+n.String(), func(*scene) error {
		if !slices.Contains(p.social.friends, n) {
			p.social.friends = append(p.social.friends, n)
			p.send("AccountUpdate", dict{"FriendList": p.social.friends})
		}
		return p.say("Hidden", friendRequest, n)
	})
}

// FriendRequests returns the sender of each friend request that has reached the
// player, oldest first. An acceptance is the same message.
func (p *Player) FriendRequests() []bc.MemberNumber {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.social.requests)
}

// Beep beeps member n from the friend list, which keeps the text's case. It arrives
// only if n lists the player as a friend.
func (p *Player) Beep(n bc.MemberNumber, text string) *Call {
	return p.Send("AccountBeep", map[string]any{"MemberNumber": n, "BeepType": "", "Message": text})
}

// typeBeep is the chat box's /beep.
func (p *Player) typeBeep(n bc.MemberNumber, text string) error {
	if !slices.Contains(p.social.friends, n) {
		return fmt.Errorf("%v is not on the friend list", n)
	}
	p.send("AccountBeep", dict{"MemberNumber": n, "BeepType": "", "IsSecret": true, "Message": strings.ToLower(text)})
	return nil
}

// shownBeep cuts a beep at its greatest length, and where a mod's data begins.
func shownBeep(message string) string {
	units := utf16.Encode([]rune(message))
	text, _, _ := strings.Cut(string(utf16.Decode(units[:min(len(units), maxBeepUnits)])), "\uf124")
	return strings.TrimRightFunc(text, isSpace)
}

// Beeps returns every beep that the player has been shown, oldest first.
func (p *Player) Beeps() []Beep {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.social.beeps)
}

func (p *Player) hearSocial(event string, o object) {
	switch event {
	case "LoginResponse":
		p.social.friends, _ = o["FriendList"].members()
	case "AccountBeep":
		if from, ok := o["MemberNumber"].member(); ok && !o["BeepType"].truthy() {
			p.social.beeps = append(p.social.beeps, Beep{From: from, Text: shownBeep(o["Message"].str()), Room: o["ChatRoomName"].str()})
		}
	case "ChatRoomMessage":
		from, _ := o["Sender"].member()
		switch content := o["Content"].str(); {
		case o["Type"].str() != "Hidden" || from == p.number || slices.Contains(p.behaviour.Ignores, from):
		case content == friendRequest:
			p.social.requests = append(p.social.requests, from)
		case content == "ABCL:init" && p.behaviour.Modded:
			p.send("ChatRoomChat", dict{"Type": "Hidden", "Content": "ABCL:sync", "Target": from, "Dictionary": []dict{
				{"rEventArg": `[{"Version":"0.0.0-simulated","Settings":{},"SettingPermissions":{},"Stats":{}}]`},
			}})
		}
	}
}
