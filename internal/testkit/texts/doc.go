// Package texts has the test that every text which the bot says in the game is translated.
package texts
