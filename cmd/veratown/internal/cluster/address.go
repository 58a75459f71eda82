package cluster

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// PasswordEnv names the environment variable that may hold the password of the
// user in an address.
const PasswordEnv = "VERATOWN_ETCD_PASSWORD"

const (
	defaultPort   = "2379"
	defaultPrefix = "veratown"
)

// An Address says how to reach etcd. It prints without credentials.
type Address struct {
	endpoints []string
	prefix    string
	user      string
	password  func() string // so that no verb of fmt can show it
	tls       *tls.Config
}

// ParseAddress reads
//
//	etcd://[user[:password]@]host[:port][,host[:port]…][/prefix]
//
// or, for TLS, the same with etcds:// and the options ?ca=FILE&cert=FILE&key=FILE,
// whose files it reads. Its errors quote no part that could be a password.
func ParseAddress(s string) (a Address, err error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(s), "://")
	if scheme = strings.ToLower(scheme); scheme != "etcd" && scheme != "etcds" {
		return a, errors.New("want etcd://host:port[,host:port], or etcds:// for TLS")
	}
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		if err := a.readLogin(rest[:at]); err != nil {
			return a, err
		}
		rest = rest[at+1:]
	}
	rest, options, _ := strings.Cut(rest, "?")
	hosts, prefix, _ := strings.Cut(rest, "/")
	a.prefix = "/" + cmp.Or(strings.Trim(prefix, "/"), defaultPrefix)
	for i, host := range strings.Split(hosts, ",") {
		endpoint, ok := parseEndpoint(strings.TrimSpace(host))
		if !ok {
			return a, fmt.Errorf("server %d: want host or host:port; write the scheme once, as in etcd://a:2379,b:2379", i+1)
		}
		a.endpoints = append(a.endpoints, endpoint)
	}
	if scheme == "etcds" {
		a.tls, err = readTLS(options)
	} else if options != "" {
		err = errors.New("the options ca, cert and key need etcds://, and there are no others")
	}
	return a, err
}

func (a *Address) readLogin(login string) error {
	user, password, _ := strings.Cut(login, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if userErr != nil || passwordErr != nil || strings.ContainsAny(login, "/?") {
		return fmt.Errorf("the user or the password has a character that needs a percent escape; or put the password as it is in %s", PasswordEnv)
	}
	if password = cmp.Or(password, strings.TrimSpace(os.Getenv(PasswordEnv))); user == "" || password == "" {
		return fmt.Errorf("a login needs a user before the @, and a password in %s", PasswordEnv)
	}
	a.user, a.password = user, func() string { return password }
	return nil
}

func parseEndpoint(s string) (string, bool) {
	u, err := url.Parse("//" + s)
	if err != nil || u.Hostname() == "" || u.Host != s || strings.HasSuffix(s, ":") {
		return "", false
	}
	port := cmp.Or(u.Port(), defaultPort)
	n, err := strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(u.Hostname(), port), err == nil && n > 0
}

func readTLS(query string) (*tls.Config, error) {
	options, err := url.ParseQuery(query)
	ca, cert, key := options.Get("ca"), options.Get("cert"), options.Get("key")
	for _, known := range []string{"ca", "cert", "key"} {
		options.Del(known)
	}
	if err != nil || len(options) > 0 || (cert == "") != (key == "") {
		return nil, errors.New("the options are ca=FILE, and cert=FILE together with key=FILE")
	}
	c := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != "" {
		pem, err := readPEM(ca)
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("ca: %s holds no PEM certificate", ca)
		}
	}
	if cert != "" {
		certPEM, certErr := readPEM(cert)
		keyPEM, keyErr := readPEM(key)
		pair, err := tls.X509KeyPair(certPEM, keyPEM)
		err = cmp.Or(certErr, keyErr, err)
		if err != nil {
			return nil, fmt.Errorf("cert and key: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

const maxPEMSize = 1 << 20

func readPEM(path string) ([]byte, error) {
	text, err := config.ReadText(path, maxPEMSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return []byte(text), nil
}

func (a Address) String() string {
	scheme := "etcd://"
	if a.tls != nil {
		scheme = "etcds://"
	}
	return scheme + strings.Join(a.endpoints, ",") + a.prefix
}
