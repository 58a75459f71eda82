// Package mongotest gives tests a real MongoDB server.
package mongotest

import (
	"context"
	"crypto/rand"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/veratown-bot/veratown/internal/testkit/flaky"
)

const variable = "VERATOWN_TEST_MONGO_URL"

// A Server is a MongoDB server on loopback. To start one takes a second or two,
// so subtests should share it.
type Server struct {
	url    url.URL
	client *mongo.Client
}

// URL returns the URL of an empty database, on a server that lasts as long as t.
func URL(t testing.TB) string {
	t.Helper()
	return Start(t).URL(t)
}

// Start returns the server that VERATOWN_TEST_MONGO_URL names, or else runs a
// mongod from PATH or .tools until t ends. If there is neither it skips t, or
// fails it if CI is "true".
func Start(t testing.TB) *Server {
	t.Helper()
	address := os.Getenv(variable)
	if address == "" {
		address = Launch(t).URL
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "mongodb" || !flaky.IsLoopback(u.Host) {
		t.Fatalf("%s must name one server on loopback, such as mongodb://127.0.0.1:27017", variable)
	}
	// Without this the driver would go on to whichever hosts the server names.
	query := u.Query()
	query.Set("directConnection", "true")
	if u.User != nil && !query.Has("authSource") {
		query.Set("authSource", "admin")
	}
	u.Path, u.RawQuery = "/", query.Encode()

	client, err := mongo.Connect(options.Client().ApplyURI(u.String()).SetTimeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Disconnect(context.Background()) })
	if err := client.Ping(t.Context(), nil); err != nil {
		t.Fatalf("MongoDB at %s does not answer: %v", u.Host, err)
	}
	return &Server{url: *u, client: client}
}

// URL returns the URL of an empty database, which is dropped when t ends.
func (s *Server) URL(t testing.TB) string {
	u, name := s.url, "veratown_test_"+rand.Text()
	u.Path += name
	t.Cleanup(func() {
		if err := s.client.Database(name).Drop(context.Background()); err != nil {
			t.Errorf("drop the test's database: %v", err)
		}
	})
	return u.String()
}

// Database returns a database by its [Server.URL], for a test to look into or damage.
func (s *Server) Database(t testing.TB, address string) *mongo.Database {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return s.client.Database(u.Path[1:])
}

// A Process is a mongod of one test's own, which that test may stop.
type Process struct {
	// URL names no database.
	URL string

	t            testing.TB
	program, dir string
	address      *net.TCPAddr
	process      *os.Process
	exited       <-chan struct{}
}

// Launch runs a mongod until t ends. Without one, it does as [Start] does.
func Launch(t testing.TB) *Process {
	t.Helper()
	program := find()
	if program == "" {
		const reason = "no mongod on PATH or in .tools, and " + variable + " is not set; `make mongod` installs one"
		if os.Getenv("CI") == "true" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := l.Addr().(*net.TCPAddr)
	_ = l.Close()

	p := &Process{URL: "mongodb://" + address.String(), t: t, program: program, address: address, dir: t.TempDir()}
	p.Start()
	return p
}

// Start runs a stopped mongod again, on the same port and files, and returns once it listens.
func (p *Process) Start() {
	p.t.Helper()
	log := filepath.Join(p.dir, "mongod.log")
	cmd := exec.Command(p.program, "--dbpath", p.dir, "--logpath", log, "--bind_ip", "127.0.0.1",
		"--port", strconv.Itoa(p.address.Port), "--nounixsocket", "--wiredTigerCacheSizeGB", "0.25")
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	p.process, p.exited = cmd.Process, exited
	p.t.Cleanup(func() { _ = cmd.Process.Kill(); <-exited })
	for {
		if conn, err := net.Dial("tcp", p.address.String()); err == nil {
			_ = conn.Close()
			return
		}
		select {
		case <-exited:
			text, _ := os.ReadFile(log)
			p.t.Fatalf("%s ended with %v:\n%s", p.program, cmd.ProcessState, text)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop sends mongod a signal, and waits for it to end.
func (p *Process) Stop(signal os.Signal) {
	p.t.Helper()
	if err := p.process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	<-p.exited
}

func find() string {
	if program, err := exec.LookPath("mongod"); err == nil {
		return program
	}
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
			continue
		}
		if found, _ := filepath.Glob(filepath.Join(dir, ".tools", "mongodb-*", "bin", "mongod")); len(found) > 0 {
			return found[len(found)-1]
		}
		break
	}
	return ""
}
