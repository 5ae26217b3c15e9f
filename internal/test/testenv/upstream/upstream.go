// Package upstream makes what tests and benchmarks fetch: archives, git
// repositories, and a server on loopback that holds them.
package upstream

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/test/testenv"
)

// Files maps relative paths to contents.
type Files map[string]string

// Tarball returns a .tar.gz with the files inside one top folder.
func Tarball(files Files) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) { // writing to memory cannot fail
		_ = writer.WriteHeader(&tar.Header{Name: "top/" + name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = writer.Write([]byte(files[name]))
	}
	_, _ = writer.Close(), compressor.Close()
	return packed.Bytes()
}

// Write puts files into dir.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, text := range files {
		if err := filetree.Replace(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
}

// Env returns an environment with none of the user's settings for git, proxies or ortbuild.
func Env(t testing.TB) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
}

// Git runs git in dir and returns its output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	command := exec.Command(testenv.Need(t, "git"), append([]string{"-c", "user.name=t", "-c", "user.email=t@t"}, args...)...)
	command.Dir, command.Env = dir, Env(t)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit adds files to the branch main of the repository in dir, which it makes if need be, and returns the commit.
func Commit(t testing.TB, dir string, files Files) string {
	t.Helper()
	Write(t, dir, files)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		Git(t, dir, "init", "--quiet", "--template=", "--initial-branch=main")
	}
	Git(t, dir, append([]string{"add", "--"}, slices.Collect(maps.Keys(files))...)...)
	Git(t, dir, "commit", "--quiet", "--message=change")
	return Git(t, dir, "rev-parse", "HEAD")
}

// Server serves the files and the git repositories in Dir.
type Server struct {
	*httptest.Server
	Dir string

	mutex    sync.Mutex
	requests []string
	meddle   Meddler
}

// Meddler stands between a Server and its clients. honest answers as the server would.
type Meddler func(w http.ResponseWriter, r *http.Request, honest http.Handler)

// Handler serves the files and the git repositories in dir.
func Handler(dir string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("service") && !strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
			http.ServeFile(w, r, filepath.Join(dir, r.URL.Path))
			return
		}
		git, _ := exec.LookPath("git")
		backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
		backend.Stderr = &bytes.Buffer{}
		backend.ServeHTTP(w, r)
	})
}

// Serve starts a server that lasts as long as the test.
func Serve(t testing.TB) *Server {
	s := &Server{Dir: t.TempDir()}
	honest := Handler(s.Dir)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.URL.Path)
		meddle := s.meddle
		s.mutex.Unlock()
		if meddle == nil {
			honest.ServeHTTP(w, r)
		} else {
			meddle(w, r, honest)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// Meddle sends every later request through meddle; nil ends that.
func (s *Server) Meddle(meddle Meddler) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.meddle = meddle
}

// Requests returns the paths asked for since the last call.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// Put serves content under a name and returns its URL.
func (s *Server) Put(t testing.TB, name string, content []byte) string {
	t.Helper()
	Write(t, s.Dir, Files{name: string(content)})
	return s.URL + "/" + name
}
