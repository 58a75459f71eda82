package bcsim

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
)

const friendRequest = "ChatRoomFriendRequestAdd"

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

// Beep beeps member n. It arrives only if n lists the player as a friend.
func (p *Player) Beep(n bc.MemberNumber, text string) *Call {
	return p.Send("AccountBeep", map[string]any{"MemberNumber": n, "BeepType": "", "Message": text})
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
			p.social.beeps = append(p.social.beeps, Beep{From: from, Text: o["Message"].str(), Room: o["ChatRoomName"].str()})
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
