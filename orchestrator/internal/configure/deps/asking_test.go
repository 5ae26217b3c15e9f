package deps_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ortbuild/internal/test/testenv/upstream"
)

func testAskingAgain(t *testing.T, binary string) {
	server := upstream.Serve(t)
	var url, tag string
	publish := func(version string) {
		url = archive(t, server, "a", version)
		tag, _ = tagged(t, server, "repo", version)
		upstream.Git(t, filepath.Join(server.Dir, "repo"), "branch", "--force", "topic")
	}
	publish("1")
	code := ""
	for name, details := range map[string]string{"url": url, "tag": tag, "branch": strings.Replace(tag, "v1", "topic", 1)} {
		code += content(name, details) + "ExternalProject_Add(x" + name + " " + details + noSteps
	}
	p := newProject(t, binary, code)
	// has builds, and compares the versions of the URL, the tag and the branch.
	has := func(dir, want string, args ...string) string {
		t.Helper()
		said := p.succeeds(append(args, "-S", ".", "-B", dir)...)
		var content, external string
		for _, name := range []string{"url", "tag", "branch"} {
			content += p.read(dir + "/_deps/" + name + "-src/version")
			external += p.read(dir + "/x" + name + "-prefix/src/x" + name + "/version")
		}
		if content != want || external != want {
			t.Errorf("%s %v has %s and, in external projects, %s; want %s", dir, args, content, external, want)
		}
		return said
	}
	has("old", "111")
	publish("2")
	p.asksNothingOf(server, "-B", "old")
	p.asksNothingOf(server, "options", "-B", "old")
	p.succeeds("options", "-B", "unborn")
	has("offline", "111", "--offline")
	has("new", "222")
	has("old", "111", "--offline", "-DAGAIN=ON")
	p.succeeds("configure", "-B", "old")
	has("old", "112", "-DAGAIN=ON")
	publish("3")
	p.succeeds("configure", "-B", "old")
	has("old", "113", "-DAGAIN=ON")
	has("old", "333", "--fresh")

	server.Meddle(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	said := has("cut-off", "333")
	p.shows(said, "a.tgz could not be asked, so the copy from an earlier run is used", "v1 could not be looked up")
	p.hides(said, "trying again")
	server.Meddle(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusNotFound) })
	p.shows(p.fails("-B", "gone"), "404")
}

func testConditional(t *testing.T, binary string) {
	long := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		etag      bool
		modified  time.Time
		downloads int32
	}{
		"etag": {true, time.Time{}, 2}, "date": {false, long, 2}, "neither": {false, time.Time{}, 3},
		"a date that is not past": {false, time.Now().Add(time.Hour), 3},
	} {
		var downloads, version atomic.Int32
		server := upstream.Serve(t)
		server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			text, modified := string('0'+version.Load()), c.modified
			if !modified.IsZero() {
				modified = modified.Add(time.Duration(version.Load()) * time.Minute)
			}
			if c.etag {
				w.Header().Set("ETag", `"`+text+`"`)
			}
			http.ServeContent(counter{w, &downloads}, r, "a.tgz", modified, strings.NewReader(string(upstream.Tarball(upstream.Files{"version": text}))))
		})
		p := newProject(t, binary, content("a", "URL "+server.URL+"/a.tgz"))
		p.succeeds("configure")
		p.succeeds("configure", "--fresh")
		version.Add(1)
		p.succeeds("configure", "--fresh")
		p.shows(p.read("out/default/_deps/a-src/version"), "^1$")
		if got, asked := downloads.Load(), len(server.Requests()); got != c.downloads || asked != 3 {
			t.Errorf("%s: %d downloads in %d requests, want %d in 3", name, got, asked, c.downloads)
		}
	}
}

// counter counts the answers that have a body.
type counter struct {
	http.ResponseWriter
	count *atomic.Int32
}

func (c counter) WriteHeader(status int) {
	if status == http.StatusOK {
		c.count.Add(1)
	}
	c.ResponseWriter.WriteHeader(status)
}

func testOncePerRun(t *testing.T, binary string) {
	server := upstream.Serve(t)
	p := newProject(t, binary, content("a", archive(t, server, "a", "1"))+"ExternalProject_Add(b "+archive(t, server, "b", "1")+noSteps+
		"file(DOWNLOAD "+server.Put(t, "c", []byte("c"))+" ${CMAKE_BINARY_DIR}/c)\n")
	for range 2 {
		p.succeeds("matrix", "--axis", "A=ON,OFF", "--axis", "B=ON,OFF")
		if requests := slices.Sorted(slices.Values(server.Requests())); !slices.Equal(requests, []string{"/a.tgz", "/b.tgz", "/c"}) {
			t.Errorf("requests: %v", requests)
		}
		if err := os.RemoveAll(filepath.Join(p.dir, "out")); err != nil {
			t.Fatal(err)
		}
	}
}
