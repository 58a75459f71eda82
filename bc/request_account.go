package bc

import "encoding/json"

// AccountCreate makes an account, and logs the link in to it.
type AccountCreate struct {
	Name, AccountName, Password, Email string
	Raw                                json.RawMessage
}

// PasswordReset has a reset number mailed to this address.
type PasswordReset string

// PasswordResetProcess sets a new password with a mailed number.
type PasswordResetProcess struct {
	AccountName, ResetNumber, NewPassword string
	Raw                                   json.RawMessage
}

// AccountUpdateEmail replaces the account's address.
type AccountUpdateEmail struct {
	EmailOld, EmailNew string
	Raw                json.RawMessage
}

// AccountDifficulty sets the account's difficulty, from 0 to 3.
type AccountDifficulty int

// AccountDisconnect logs out. The link stays open, but can't log in again. Its
// value is ignored.
type AccountDisconnect string

func (AccountCreate) ClientEvent() string        { return "AccountCreate" }
func (PasswordReset) ClientEvent() string        { return "PasswordReset" }
func (PasswordResetProcess) ClientEvent() string { return "PasswordResetProcess" }
func (AccountUpdateEmail) ClientEvent() string   { return "AccountUpdateEmail" }
func (AccountDifficulty) ClientEvent() string    { return "AccountDifficulty" }
func (AccountDisconnect) ClientEvent() string    { return "AccountDisconnect" }
