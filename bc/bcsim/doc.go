// Package bcsim is a Bondage Club server and a cast of scripted players, for
// tests and demonstrations.
//
// A [Server] answers as the game's own server does, and stays silent where that
// one does. Reach it in memory through [Server.Dialer], or over Socket.IO
// through [Server.Listen]. A [Player] acts as the game's browser client does,
// over any [socket.Dialer], and can be told to misbehave.
//
// In memory neither starts a goroutine: what happens later goes through a
// [socket.Clock].
// On a fake clock, the same seed and the same calls replay the same run.
//
// The package reads and writes the wire with code of its own, so that a mistake
// in a bot's decoder is not mirrored here.
package bcsim
