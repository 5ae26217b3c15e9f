package deps_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/test/testenv/upstream"
)

const noSteps = ` CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")` + "\n"

// keepsNo requires that no file below the roots has the mark in its name or content.
func (p *project) keepsNo(mark string, roots ...string) {
	p.Helper()
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); strings.Contains(path+string(data), mark) {
				p.Errorf("%s holds %s", path, mark)
			}
			return err
		})
		if err != nil {
			p.Error(err)
		}
	}
}

func testSecrets(t *testing.T, binary string) {
	server := upstream.Serve(t)
	tagged(t, server, "repo", "1")
	archive(t, server, "a", "1")
	server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) {
		if r.URL.Path == "/moved.tgz" {
			http.Redirect(w, r, "/a.tgz?grant=hush9", http.StatusFound)
			return
		}
		r.URL.Path = strings.TrimPrefix(r.URL.Path, "/hushpath")
		honest.ServeHTTP(w, r)
	})
	login := strings.Replace(server.URL, "//", `//hush1:it's \"%hush2@x@`, 1)
	p := newProject(t, binary, content("a", `URL "`+login+`/a.tgz?hush3&jwt=hush 4#hush5" HTTP_HEADER "X-Any: hush6"`+
		` PATCH_COMMAND ${CMAKE_COMMAND} -E echo hush7 --user=hush7 -phush7 "a hush7"`)+
		content("b", "URL "+server.URL+"/$ENV{IN_PATH}/a.tgz")+content("moved", "URL "+server.URL+"/moved.tgz")+
		content("repo", "GIT_REPOSITORY "+strings.Replace(server.URL, "//", "//hush1:it's-hush2@", 1)+"/$ENV{IN_PATH}/repo GIT_TAG v1"+
			" GIT_CONFIG lfs.access=hush8 core.autocrlf=input")+
		`file(DOWNLOAD "`+login+`/a.tgz?x=hush3" ${CMAKE_BINARY_DIR}/file)`+"\n"+
		`ExternalProject_Add(later URL "`+login+`/$ENV{IN_PATH}/a.tgz?y=hush3"`+noSteps)
	p.env = append(p.env, "IN_PATH=hushpath")
	mirror := t.TempDir()
	said := p.succeeds("--report", "report", "--trace", "trace") + p.succeeds("deps", "lock", "-DANY=hush0") + p.succeeds("deps", "list") +
		p.succeeds("deps", "list", "--json") + p.succeeds("deps", "sbom") + p.succeeds("deps", "vendor", mirror)
	p.hides(said+p.read("ortbuild.lock")+p.read("report")+p.read("trace"), "hush")
	p.hides(p.read("ortbuild.lock"), digest.Strings("hush0").String()[:6])
	state := filepath.Join(p.dir, "out/default/.ortbuild")
	p.keepsNo("hush", filepath.Join(p.store, "sources"), mirror, filepath.Join(p.dir, "out/default/_deps"),
		filepath.Join(state, "deps.json"), filepath.Join(state, "nested-deps"), filepath.Join(state, "held"))
	p.shows(p.read("out/default/_deps/repo-src/.git/config"), "autocrlf = input")

	far := p.elsewhere()
	far.env = p.env
	far.asksNothingOf(server, "--offline", "--locked", "--mirror", mirror)
}

func testSecretsInFailures(t *testing.T, binary string) {
	server := upstream.Serve(t)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) {
		if r.URL.Path == "/away.tgz" {
			w.Header().Set("Location", "gopher://hush@127.0.0.1/x?hush")
			w.WriteHeader(http.StatusFound)
			return
		}
		honest.ServeHTTP(w, r)
	})
	host := strings.TrimPrefix(server.URL, "http://")
	for _, details := range []string{
		`URL "http://me:hush/hush@` + host + `/a.tgz"`, `URL "http://me:hush#hush@` + host + `/a.tgz"`, `URL http://me:hush;hush@` + host + `/a.tgz`,
		`URL "` + server.URL + `/absent.tgz?a=' hush"`, `GIT_REPOSITORY "http://me:hush/hush@` + host + `/repo"`,
		`GIT_REPOSITORY "http://hush@` + host + `/repo?a=' hush"`,
		archive(t, server, "a", "1") + "#hush URL_HASH MD5=00",
		archive(t, server, "a", "1") + " PATCH_COMMAND ${CMAKE_COMMAND} -E cat hush-hush",
		"DOWNLOAD_COMMAND ${CMAKE_COMMAND} -E false --password hush",
	} {
		p := newProject(t, binary, content("a", details))
		p.hides(p.fails("configure"), "hush")
		p.keepsNo("hush", p.store)
	}
}

// serveByRequest answers with an archive whose version is what pick makes of the request.
func serveByRequest(t *testing.T, pick func(*http.Request) string) *upstream.Server {
	server := upstream.Serve(t)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = w.Write(upstream.Tarball(upstream.Files{"version": pick(r)}))
	})
	return server
}

func testQueries(t *testing.T, binary string) {
	server := serveByRequest(t, func(r *http.Request) string { return r.URL.Query().Get("key") })
	p := newProject(t, binary, content("d", "URL "+server.URL+"/d.tgz?key=${SIZE}&token=$ENV{TOKEN}"))
	gets := func(p *project, size string, args ...string) {
		t.Helper()
		p.succeeds(append(args, "-DSIZE="+size)...)
		p.shows(p.read("out/default/_deps/d-src/version"), "^"+size+"$")
	}
	gets(p, "small")
	p.fails("--offline", "-DSIZE=large")
	p.succeeds("deps", "lock", "-DSIZE=small")
	p.shows(p.fails("--locked", "-DSIZE=large"), "wrong hash")
	p.fails("--locked", "--offline", "-DSIZE=large")
	gets(p, "large")

	mirror := t.TempDir()
	p.succeeds("deps", "lock", "-DSIZE=large")
	p.succeeds("deps", "vendor", mirror, "--axis", "SIZE=small,large")
	for _, size := range []string{"small", "large"} {
		gets(p.elsewhere(), size, "--offline", "--locked", "--mirror", mirror)
	}
	p.elsewhere().fails("--offline", "--mirror", mirror, "-DSIZE=other")

	// With a new token, the origin confirms the pin once.
	p.succeeds("deps", "lock", "--update", "-DSIZE=small")
	p.env = append(p.env, "TOKEN=new")
	gets(p, "small", "--locked")
	p.asksNothingOf(server, "--locked", "--fresh", "-DSIZE=small")
	p.succeeds("deps", "lock", "--locked", "-DSIZE=small")
	p.succeeds("deps", "lock", "-DSIZE=small")
	if count := strings.Count(p.read("ortbuild.lock"), "[[dependency]]"); count != 1 {
		t.Errorf("%d pins", count)
	}
}

func testLogins(t *testing.T, binary string) {
	server := serveByRequest(t, func(r *http.Request) string {
		user, _, _ := r.BasicAuth()
		return user
	})
	as := func(user string) string {
		return "URL " + strings.Replace(server.URL, "//", "//"+user+":${PASSWORD}@", 1) + "/d.tgz"
	}
	p := newProject(t, binary, content("a", as("ann"))+content("b", as("bob")))
	p.succeeds("deps", "lock", "-DPASSWORD=one")
	p.asksNothingOf(server, "--locked", "-DPASSWORD=two")
	p.shows(p.read("out/default/_deps/a-src/version")+p.read("out/default/_deps/b-src/version"), "^annbob$")
	p.shows(p.succeeds("deps", "lock", "-DPASSWORD=three"), "up to date")
	p.shows(p.fails("deps", "vendor", t.TempDir()), "two different files")
}

// The lock file and the mirror are spelt as version 1 first was: with some parameters masked and the rest in the clear.
func testEarlierFormats(t *testing.T, binary string) {
	server := serveByRequest(t, func(r *http.Request) string { return r.URL.Query().Get("key") })
	packed := upstream.Tarball(upstream.Files{"version": "small"})
	login := strings.Replace(server.URL, "//", "//me:it's-hush@", 1)
	p := newProject(t, binary, content("a", `URL "`+login+`/a.tgz?key=${SIZE}&jwt=hush"`))
	pin := func(address, configuration string) string {
		return fmt.Sprintf("[[dependency]]\nname = 'a'\nkind = 'FetchContent'\nurls = [%q]\nsha256 = '%s'\nconfigurations = ['%s']\n",
			address, digest.Bytes(packed), configuration)
	}
	p.write("ortbuild.lock", "version = 1\n"+pin(login+"/a.tgz?key=REDACTED&jwt=hush", "any default SIZE#0a1b2c"))
	mirror := t.TempDir()
	upstream.Write(t, mirror, upstream.Files{"127.0.0.1/a.tgz@" + digest.Strings("key=REDACTED&jwt=hush").String()[:12]: string(packed)})
	p.elsewhere().asksNothingOf(server, "--offline", "--locked", "--mirror", mirror, "-DSIZE=small")
	p.shows(p.elsewhere().fails("--locked", "--mirror", mirror, "-DSIZE=large"), "wrong hash")
	unlocked := p.elsewhere()
	unlocked.write("ortbuild.lock", "version = 1\n")
	unlocked.fails("--offline", "--mirror", mirror, "-DSIZE=large")

	p.succeeds("deps", "lock", "--locked", "-DSIZE=small")
	p.succeeds("deps", "lock", "-DSIZE=small")
	p.hides(p.read("ortbuild.lock"), "hush|0a1b2c|masked")
	p.elsewhere().asksNothingOf(server, "--offline", "--locked", "--mirror", mirror, "-DSIZE=small")
}
