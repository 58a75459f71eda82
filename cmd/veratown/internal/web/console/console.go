// Package console serves the operator's web page. The files hold no data and
// need no token: the page asks the HTTP API for all that it shows.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed static
var static embed.FS

// policy confines the page to its own origin, and makes the browser refuse to
// parse any string as markup, whatever a player is called.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// contentTypes stands in for package mime, which asks the operating system:
// some Windows registries call scripts text/plain, and browsers then refuse them.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// A release is the files as this program has them.
type release struct {
	// folder is named for their content, so a browser may keep what it got from there.
	folder string
	// page is index.html with its files in that folder. It lists every module, so that
	// a browser asks for all at once instead of following one import after another.
	page []byte
}

var current = sync.OnceValue(func() release {
	digest, preloads := sha256.New(), ""
	// Embedded files can always be read.
	_ = fs.WalkDir(static, "static", func(name string, _ fs.DirEntry, _ error) error {
		body, _ := static.ReadFile(name)
		fmt.Fprintf(digest, "%s %d %s", name, len(body), body)
		if path.Ext(name) == ".js" && path.Base(name) != "types.js" { // those hold only comments
			preloads += `  <link rel="modulepreload" href="./` + strings.TrimPrefix(name, "static/") + "\">\n"
		}
		return nil
	})
	folder := fmt.Sprintf("/%.8x/", digest.Sum(nil))
	index, _ := static.ReadFile("static/index.html")
	page := strings.Replace(string(index), "</head>", preloads+"</head>", 1)
	return release{folder, []byte(strings.ReplaceAll(page, `="./`, `=".`+folder))}
})

// Handler serves the page at / and its scripts and styles in a folder that changes with
// them. So an upgrade never mixes old modules with new.
func Handler() http.Handler { return http.HandlerFunc(serve) }

func serve(w http.ResponseWriter, r *http.Request) {
	name := path.Clean("/" + r.URL.Path)
	body, caching := current().page, "no-cache"
	if name == "/" || name == "/index.html" {
		name = "/index.html"
	} else {
		file, ours := strings.CutPrefix(name, current().folder)
		var err error
		if body, err = static.ReadFile("static/" + file); err != nil || !ours || file == "index.html" {
			http.NotFound(w, r)
			return
		}
		caching = "max-age=31536000, immutable"
	}
	h := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		h.Set("Allow", "GET, HEAD")
		http.Error(w, "The console's files can only be read.", http.StatusMethodNotAllowed)
		return
	}
	h.Set("Content-Type", contentTypes[path.Ext(name)])
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cache-Control", caching)
	h.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(body)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}
