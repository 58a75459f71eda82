package bcsim

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

const (
	accountsPerHour    = 4
	accountsPerAddress = 12
	// Whoever stands further back than this in the login queue is told so.
	quietQueue = 16
	loginGap   = 50 * time.Millisecond
	resetGap   = 5 * time.Second
)

var (
	credentialPattern = regexp.MustCompile(`^[0-9A-Za-z]{1,20}$`)
	characterPattern  = regexp.MustCompile(`^[ A-Za-z]{1,20}$`)
	emailCharacters   = regexp.MustCompile("^[\\w!#$%&'*+./=?@^`{|}~-]{5,100}$")
)

func validEmail(s string) bool {
	_, domain, _ := strings.Cut(s, "@")
	return emailCharacters.MatchString(s) && strings.Contains(domain, ".") && !strings.Contains(domain, "@")
}

// An account is what outlives a login.
type account struct {
	number      bc.MemberNumber
	login       string // upper case, as is password
	password    string
	name        string
	email       string
	created     int64
	resetNumber string
	saved       object
	owner       *bond
	lovers      []*bond
}

// A session is an account that is logged in.
type session struct {
	*account
	link        *link
	environment string
	room        *room
	// live starts as a copy of saved. Some changes reach only one of the two.
	live object
}

type loginRequest struct {
	link            *link
	login, password string
}

func (s *Server) addAccount(login, name, password, email string) *account {
	a := &account{
		number:   bc.MemberNumber(len(s.accounts) + 1),
		login:    strings.ToUpper(login),
		password: strings.ToUpper(password),
		name:     name,
		email:    email,
		created:  s.now(),
		saved:    object{"Money": encode(100), "LastLogin": encode(s.now())},
	}
	s.accounts = append(s.accounts, a)
	s.byName[a.login] = a
	return a
}

func (s *Server) account(n bc.MemberNumber) *account {
	if n < 1 || int(n) > len(s.accounts) {
		return nil
	}
	return s.accounts[n-1]
}

func (o object) allStrings(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(k string) bool { return !o[k].isString() })
}

func (s *Server) createAccount(l *link, o object) {
	if !o.allStrings("Name", "AccountName", "Password", "Email") {
		l.emit("CreationResponse", "Invalid account information")
		return
	}
	name, login, password, email := o["Name"].str(), o["AccountName"].str(), o["Password"].str(), o["Email"].str()
	switch {
	case !characterPattern.MatchString(name), !credentialPattern.MatchString(login),
		!credentialPattern.MatchString(password), email != "" && !validEmail(email):
	case !s.mayCreate(l):
		l.emit("CreationResponse", "New accounts per day exceeded")
	case s.byName[strings.ToUpper(login)] != nil:
		l.emit("CreationResponse", "Account already exists")
	default:
		m := s.startSession(l, s.addAccount(login, name, password, email))
		l.emit("CreationResponse", dict{"ServerAnswer": "AccountCreated", "OnlineID": l.id, "MemberNumber": m.number})
		s.sendInfo(l)
	}
}

// mayCreate counts one attempt against the link's address.
func (s *Server) mayCreate(l *link) bool {
	a := s.addresses[l.address]
	if a == nil {
		return true
	}
	now, n := s.clock.Now(), len(a.accounts)
	if n >= accountsPerAddress || n >= accountsPerHour && now.Sub(a.accounts[n-accountsPerHour]) <= time.Hour {
		return false
	}
	a.accounts = append(a.accounts, now)
	return true
}

func (s *Server) queueLogin(l *link, o object) {
	if !o.allStrings("AccountName", "Password") {
		l.emit("LoginResponse", "InvalidNamePassword")
		return
	}
	if slices.ContainsFunc(s.logins, func(r loginRequest) bool { return r.link == l }) {
		return
	}
	s.logins = append(s.logins, loginRequest{l, strings.ToUpper(o["AccountName"].str()), strings.ToUpper(o["Password"].str())})
	switch n := len(s.logins); {
	case n == 1:
		s.after(s.opts.LoginTime, s.nextLogin)
	case n > quietQueue:
		l.emit("LoginQueue", n)
	}
}

// nextLogin is scheduled exactly while the queue is not empty.
func (s *Server) nextLogin() {
	for served := false; !served && len(s.logins) > 0; s.logins = s.logins[1:] {
		r := s.logins[0]
		if served = r.link.open && r.link.session == nil; served {
			s.logIn(r)
		}
	}
	if len(s.logins) > 0 {
		s.after(loginGap+s.opts.LoginTime, s.nextLogin)
	}
}

func (s *Server) logIn(r loginRequest) {
	a := s.byName[r.login]
	if a == nil || a.password != r.password {
		r.link.emit("LoginResponse", "InvalidNamePassword")
		return
	}
	if old := s.online(a.number); old != nil {
		old.link.evict("ErrorDuplicatedLogin")
	}
	a.saved["LastLogin"] = encode(s.now())
	m := s.startSession(r.link, a)
	answer := dict{}
	for k, v := range m.live {
		answer[k] = v
	}
	maps.Copy(answer, m.identity())
	answer["AccountName"], answer["Environment"] = a.login, m.environment
	answer["_id"] = fmt.Sprintf("%024x", int(a.number))
	r.link.emit("LoginResponse", answer)
	s.sendInfo(r.link)
}

func (s *Server) startSession(l *link, a *account) *session {
	m := &session{account: a, link: l, environment: s.environment(l.origin), live: maps.Clone(a.saved)}
	if _, ok := m.live["ItemPermission"].number(); !ok {
		m.live["ItemPermission"] = encode(2)
	}
	for _, k := range memberLists {
		if !m.live[k].isArray() {
			m.live[k] = value("[]")
		}
	}
	l.session = m
	s.sessions = append(s.sessions, m)
	return m
}

func (s *Server) logOut(m *session) {
	s.leave(m, "ServerDisconnect")
	s.sessions = without(s.sessions, m)
	m.link.session, m.link.loggedOut = nil, true
	m.forgetOffers()
}

func (s *Server) newNumber() string { return strconv.FormatInt(s.rand.Int64N(1e12), 10) }

func (s *Server) startReset(l *link, email string) {
	if !validEmail(email) {
		return
	}
	answer := "RetryLater"
	if now := s.clock.Now(); !now.Before(s.nextReset) {
		s.nextReset = now.Add(resetGap)
		answer = "NoAccountOnEmail"
		for _, a := range s.accounts {
			if a.email == email {
				answer = "EmailSent"
				s.mailResetNumber(a)
			}
		}
	}
	l.emit("PasswordResetResponse", answer)
}

func (s *Server) mailResetNumber(a *account) {
	number := s.newNumber()
	a.resetNumber = number
	if mail := s.opts.OnMail; mail != nil {
		s.post(func() { s.unlocked(func() { mail(a.login, number) }) })
	}
}

// finishReset wants the account's name in upper case, as the mail gave it.
func (s *Server) finishReset(l *link, o object) {
	a, password := s.byName[o["AccountName"].str()], o["NewPassword"].str()
	if a == nil || a.resetNumber == "" || a.resetNumber != o["ResetNumber"].str() || !credentialPattern.MatchString(password) {
		l.emit("PasswordResetResponse", "InvalidPasswordResetInfo")
		return
	}
	a.password = strings.ToUpper(password)
	l.emit("PasswordResetResponse", "PasswordResetSuccessful")
}
