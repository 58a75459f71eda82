package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// ErrWrongPassword means that the server knows no such name and password.
var ErrWrongPassword = errors.New("the name or the password is wrong")

// A Visit is a login that tries an account and a room before there is a town. Like
// any login, it ends the account's other session.
type Visit struct {
	// Member is the account's number.
	Member bc.MemberNumber
	// Dressed is false if the account has never had an outfit.
	Dressed bool
	link    *link
}

// LogIn starts a visit, which must be closed.
func LogIn(ctx context.Context, d socket.Dialer, account, password string) (*Visit, error) {
	l, err := dial(ctx, d)
	if err != nil {
		return nil, err
	}
	login, err := ask[bc.LoginResponse](ctx, l, bc.AccountLogin{AccountName: account, Password: password})
	switch {
	case err != nil:
	case login.Refusal == bc.InvalidNamePassword:
		err = ErrWrongPassword
	case login.Refusal != "":
		err = fmt.Errorf("the server refused the login: %.40q", login.Refusal)
	default:
		return &Visit{login.MemberNumber, login.Dressed(), l}, nil
	}
	l.close()
	return nil, err
}

// Close logs out.
func (v *Visit) Close() { v.link.close() }

// ErrTaken means that a room which the bot can't use has the name.
var ErrTaken = errors.New("a room of that name exists")

// Look enters the room of that name for a moment and returns it, or nil if the name is free.
// It makes sure of that with a hidden room, since a name may be taken in another environment.
func (v *Visit) Look(ctx context.Context, name string) (*bc.Room, error) {
	answer, err := ask[bc.ChatRoomSearchResponse](ctx, v.link, bc.ChatRoomJoin{Name: name})
	switch {
	case err != nil:
		return nil, err
	case answer == bc.CannotFindRoom:
		return nil, v.tryName(ctx, name)
	case answer != bc.JoinedRoom:
		return nil, fmt.Errorf("%w, and does not let the bot in (%.40s)", ErrTaken, answer)
	}
	sync, err := await[bc.ChatRoomSync](ctx, v.link)
	if err != nil {
		return nil, err
	}
	return bc.NewRoom(0, v.Member, sync), v.link.send(bc.ChatRoomLeave(""))
}

func (v *Visit) tryName(ctx context.Context, name string) error {
	admins := []string{"Admin"}
	answer, err := ask[bc.ChatRoomCreateResponse](ctx, v.link, bc.ChatRoomCreate{Settings: bc.Settings{
		Name: name, Background: "MainHall", Language: "EN", Space: "X", Limit: 2,
		Admin: []bc.MemberNumber{v.Member}, Visibility: admins, Access: admins, MapData: []byte(`{"Type":"Never"}`),
	}})
	switch {
	case err != nil:
		return err
	case answer == bc.RoomAlreadyExist:
		return fmt.Errorf("%w, out of the bot's sight", ErrTaken)
	case answer != bc.ChatRoomCreated:
		return fmt.Errorf("the server refused the room: %.40q", answer)
	}
	if _, err := await[bc.ChatRoomSync](ctx, v.link); err != nil {
		return err
	}
	return v.link.send(bc.ChatRoomLeave(""))
}
