// Dist builds the release archives and their checksums. Run it from the root of
// a checkout, as "make dist" does:
//
//	go run ./internal/dist DIR OS/ARCH...
package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: dist DIR OS/ARCH...")
	}
	if err := release(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(ctx context.Context, dir string, platforms []string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, sum, err := pack(ctx, dir, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Println(filepath.Join(dir, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sum, name)
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644) //nolint:gosec // it is for publishing
}

// pack writes one platform's archive, which holds one folder of the same name.
func pack(ctx context.Context, dir, platform string) (name string, sum []byte, err error) {
	goos, goarch, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, errors.New("want OS/ARCH, such as linux/amd64")
	}
	stage, err := os.MkdirTemp("", "veratown-dist")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	exe, ext, write := "", ".tar.gz", writeTar
	if goos == "windows" {
		exe, ext, write = ".exe", ".zip", writeZip
	}
	folder := filepath.Join(stage, "folder")
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=auto", "-trimpath", "-tags=grpcnotrace", "-ldflags=-s -w", "-o", folder+"/", "./cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	build.Stderr = os.Stderr
	if err := errors.Join(build.Run(), addManual(folder)); err != nil {
		return "", nil, err
	}
	// Go stamps the version from git, so the name and "veratown version" agree.
	info, err := buildinfo.ReadFile(filepath.Join(folder, "veratown"+exe))
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("veratown_%s_%s_%s", strings.Trim(info.Main.Version, "()"), goos, goarch)
	if err := os.Rename(folder, filepath.Join(stage, name)); err != nil {
		return "", nil, err
	}
	file, err := os.Create(filepath.Join(dir, name+ext))
	if err != nil {
		return "", nil, err
	}
	hash := sha256.New()
	err = errors.Join(write(io.MultiWriter(file, hash), os.DirFS(stage)), file.Close())
	return name + ext, hash.Sum(nil), err
}

func addManual(folder string) error {
	for _, dir := range []string{"docs", "deploy"} {
		if err := os.CopyFS(filepath.Join(folder, dir), os.DirFS(dir)); err != nil {
			return err
		}
	}
	licences, _ := filepath.Glob("LICEN[CS]E*") // the pattern is well formed
	for _, name := range append(licences, "README.md") {
		text, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), text, 0o644) //nolint:gosec // it is for publishing
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
