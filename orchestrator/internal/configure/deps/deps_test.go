package deps_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cyclonedx "github.com/CycloneDX/cyclonedx-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"ortbuild/internal/api/report"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/test/testenv"
	"ortbuild/internal/test/testenv/upstream"
)

func TestDependencies(t *testing.T) {
	binary := testenv.Binary(t)
	for name, test := range map[string]func(*testing.T, string){
		"vendor": testVendor, "lock": testLock, "lock merges": testLockMerges, "local folders": testLocalFolders,
		"supplied archive": testSuppliedArchive, "mismatch": testMismatch, "early start": testEarlyStart,
		"credentials": testCredentials, "proxy": testProxy, "list and sbom": testListAndSBOM, "plain file": testPlainFile, "kills": testKills,
		"secrets": testSecrets, "secrets in failures": testSecretsInFailures, "queries": testQueries, "logins": testLogins,
		"earlier formats": testEarlierFormats, "asking again": testAskingAgain, "conditional": testConditional, "once per run": testOncePerRun,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, binary)
		})
	}
}

func content(name, details string) string {
	return fmt.Sprintf("FetchContent_Declare(%s %s)\nFetchContent_MakeAvailable(%[1]s)\n", name, details)
}

// archive serves a file "version" with the given text, and returns the words that declare it.
func archive(t *testing.T, server *upstream.Server, name, version string) string {
	return "URL " + server.Put(t, name+".tgz", upstream.Tarball(upstream.Files{"version": version, "LICENSE.txt": "free"}))
}

// subproject serves a CMake project.
func subproject(t *testing.T, server *upstream.Server, name, code string) string {
	return "URL " + server.Put(t, name+".tgz", upstream.Tarball(upstream.Files{"CMakeLists.txt": preamble + code}))
}

func tagged(t *testing.T, server *upstream.Server, name, version string) (details, commit string) {
	dir := filepath.Join(server.Dir, name)
	commit = upstream.Commit(t, dir, upstream.Files{"version": version})
	upstream.Git(t, dir, "tag", "--force", "v1")
	return "GIT_REPOSITORY " + server.URL + "/" + name + " GIT_TAG v1", commit
}

func testVendor(t *testing.T, binary string) {
	server := upstream.Serve(t)
	repository, _ := tagged(t, server, "repo", "1")
	external := func(name, details string) string {
		return fmt.Sprintf("ExternalProject_Add(%s %s INSTALL_COMMAND \"\")\n", name, details)
	}
	inner := subproject(t, server, "inner", content("deepest", archive(t, server, "deepest", "1")))
	p := newProject(t, binary, "FetchContent_Declare(never URL "+server.URL+"/never.tgz FIND_PACKAGE_ARGS)\n"+
		content("parent", subproject(t, server, "parent", content("child", repository)))+
		external("outer", subproject(t, server, "outer", external("inner", inner)))+
		"if(NOT EXISTS ${CMAKE_BINARY_DIR}/model)\nfile(DOWNLOAD "+server.Put(t, "model", []byte("weights"))+"?v=2 ${CMAKE_BINARY_DIR}/model)\nendif()\n"+
		"if(EXTRA)\n"+content("extra", archive(t, server, "extra", "1"))+"endif()\n")
	p.succeeds("configure")
	p.shows(p.succeeds("deps", "lock", "--axis", "EXTRA=ON,OFF"), "7 dependencies")
	mirror := t.TempDir()
	p.shows(p.succeeds("deps", "vendor", mirror, "--axis", "EXTRA=ON,OFF"), "Vendored 7 sources")

	empty := t.TempDir()
	missing := p.elsewhere().fails("--offline", "--mirror", empty, "-DEXTRA=ON")
	for _, name := range []string{"parent.tgz", "repo", "outer.tgz", "inner.tgz", "deepest.tgz", "model", "extra.tgz"} {
		p.shows(missing, server.URL+"/"+name+".* is not available offline.*"+filepath.ToSlash(empty)+"/127.0.0.1/"+name)
	}

	far := p.elsewhere()
	far.asksNothingOf(server, "--offline", "--locked", "--mirror", mirror, "-DEXTRA=ON", "-B", "b")
	far.shows(far.read("b/model")+far.read("b/outer-prefix/src/outer-build/inner-prefix/src/inner-build/_deps/deepest-src/version"), "^weights1$")
	far.shows(far.succeeds("deps", "list", "-B", "b", "--offline"), `deepest \(FetchContent in a nested build\)`, `never \(.*not used`)

	// The lock file holds in nested builds too.
	far = p.elsewhere()
	far.write("ortbuild.lock", strings.Replace(far.read("ortbuild.lock"), "/deepest.tgz", "/other.tgz", 1))
	far.shows(far.fails("--offline", "--locked", "--mirror", mirror), "does not pin deepest")
}

func testLocalFolders(t *testing.T, binary string) {
	p := newProject(t, binary, content("declared", "URL absent.tgz"))
	p.write("own/file", "")
	said := p.succeeds("configure", "-DFETCHCONTENT_SOURCE_DIR_DECLARED:STRING=own")
	if count := strings.Count(said, "is the relative path"); count != 1 {
		t.Errorf("%d warnings in:\n%s", count, said)
	}
	p = newProject(t, binary, "FetchContent_Populate(direct URL absent.tgz)\n")
	p.shows(p.fails("configure", "--dep", "direct=nowhere"), "nowhere.* not a folder")
}

// An archive that is put in the download folder answers to the pin of the URL that it stands in for.
func testSuppliedArchive(t *testing.T, binary string) {
	server := upstream.Serve(t)
	p := newProject(t, binary, content("inside", archive(t, server, "inside", "1")+" DOWNLOAD_DIR downloads")+
		"ExternalProject_Add(later "+archive(t, server, "later", "1")+` DOWNLOAD_DIR ${CMAKE_SOURCE_DIR} CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")`)
	p.succeeds("deps", "lock")
	local := newProject(t, binary, content("inside", "URL "+server.URL+"/absent.tgz DOWNLOAD_DIR ${CMAKE_SOURCE_DIR}"))
	local.write("absent.tgz", string(upstream.Tarball(upstream.Files{"version": "1"})))
	local.succeeds("deps", "lock")
	local.shows(local.read("ortbuild.lock"), `urls = \['http[^,]*/absent.tgz'\]`)
	genuine, err := os.ReadFile(filepath.Join(server.Dir, "later.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	far := p.elsewhere()
	far.write("later.tgz", string(genuine))
	far.write("out/default/downloads/inside.tgz", string(upstream.Tarball(upstream.Files{"version": "other", "LICENSE.txt": "free"})))
	far.succeeds("--locked")
	far.shows(far.read("out/default/_deps/inside-src/version")+far.read("out/default/later-prefix/src/later/version"), "^11$")
}

func testLock(t *testing.T, binary string) {
	server := upstream.Serve(t)
	repository, commit := tagged(t, server, "repo", "1")
	code := content("repo", repository) + content("loose", archive(t, server, "loose", "1"))
	p := newProject(t, binary, code)
	p.shows(p.fails("configure", "--locked"), "there is no ortbuild.lock")
	p.succeeds("deps", "lock")
	p.shows(p.read("ortbuild.lock"), "version = 1", commit, "sha256 = '[0-9a-f]{64}'")
	p.shows(p.succeeds("deps", "lock", "--locked"), "up to date")
	p.asksNothingOf(server, "configure", "--locked")

	// A moved tag does not move a locked build, and changed bytes are refused.
	_, moved := tagged(t, server, "repo", "2")
	far := p.elsewhere()
	far.succeeds("configure", "--locked")
	far.shows(far.read("out/default/_deps/repo-src/version"), "^1$")
	archive(t, server, "loose", "2")
	p.shows(p.elsewhere().fails("configure", "--locked"), "wrong hash", "deps lock --update")

	p.succeeds("deps", "lock", "--update")
	p.shows(p.read("ortbuild.lock"), moved)
	p.succeeds("configure", "--locked")
	p.shows(p.read("out/default/_deps/repo-src/version")+p.read("out/default/_deps/loose-src/version"), "^22$")

	p.write("CMakeLists.txt", preamble+strings.Replace(code, "v1", "main", 1))
	p.shows(p.fails("configure", "--locked"), `CMakeLists.txt:5: error: .*does not pin repo`, "declared: .* main", "locked: .* v1")
	p.succeeds("configure")
	p.fails("configure", "--locked")

	for text, complaint := range map[string]string{
		"version = 2\n": "has version 2", "version = 1\n<<<<<<< HEAD\n": "ortbuild.lock:2", "version = 1\n[[dependency]]\nname = 'x'\n": `entry for "x"`,
	} {
		p.write("ortbuild.lock", text)
		p.shows(p.fails("configure"), complaint)
	}
	p.succeeds("deps", "lock", "--update")
	p.succeeds("configure", "--locked")
}

func testLockMerges(t *testing.T, binary string) {
	server := upstream.Serve(t)
	code := "if(A)\n" + content("a", archive(t, server, "a", "1")) + "else()\n" + content("b", archive(t, server, "b", "1")) + "endif()\n"
	p := newProject(t, binary, code)
	p.succeeds("deps", "lock", "-DA=ON")
	p.succeeds("deps", "lock")
	both := p.read("ortbuild.lock")
	p.shows(both, "a.tgz", "b.tgz")
	p.succeeds("deps", "lock", "-DA=1", "--dep", "a="+t.TempDir())
	if p.read("ortbuild.lock") != both {
		t.Errorf("--dep changed the lock file:\n%s", p.read("ortbuild.lock"))
	}

	// What only another configuration needs is not fetched.
	server.Requests()
	p.elsewhere().succeeds("configure", "--locked")
	if requests := server.Requests(); !slices.Equal(requests, []string{"/b.tgz"}) {
		t.Errorf("requests: %v", requests)
	}

	archive(t, server, "c", "1")
	p.write("CMakeLists.txt", preamble+strings.Replace(code, "b.tgz", "c.tgz", 1))
	p.succeeds("deps", "lock")
	p.shows(p.read("ortbuild.lock"), "a.tgz", "c.tgz")
	p.hides(p.read("ortbuild.lock"), "b.tgz")
}

func testMismatch(t *testing.T, binary string) {
	server := upstream.Serve(t)
	packed, expected := upstream.Tarball(upstream.Files{"version": "1"}), strings.Repeat("0", 64)
	address, actual := server.Put(t, "x.tgz", packed), digest.Bytes(packed).String()
	p := newProject(t, binary, content("x", "URL "+address+" URL_HASH SHA256="+expected))
	p.shows(p.fails("configure"), "CMakeLists.txt:5", address, "expected: SHA256="+expected, "actual: +SHA256="+actual,
		"kept at .*rejected", "--accept-hash x=SHA256="+actual)
	p.shows(p.succeeds("configure", "--accept-hash", "x=SHA256="+actual), "the hash you accepted")
	p.succeeds("configure", "-B", "out/default")
	p.fails("configure")
}

// The server answers only when all requests have come, so fetching one after another would never end.
func testEarlyStart(t *testing.T, binary string) {
	const count = 4
	server := upstream.Serve(t)
	var inTurn, declared, names string
	for i := range count {
		name := fmt.Sprint("dep", i)
		details := archive(t, server, name, name)
		inTurn += content(name, details)
		declared, names = declared+"FetchContent_Declare("+name+" "+details+")\n", names+" "+name
	}
	together := func() {
		var mutex sync.Mutex
		arrived, all := 0, make(chan struct{})
		server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) {
			mutex.Lock()
			arrived++
			if arrived == count {
				close(all)
			}
			mutex.Unlock()
			select {
			case <-all:
				honest.ServeHTTP(w, r)
			case <-time.After(time.Minute):
				w.WriteHeader(http.StatusGone)
			}
		})
	}
	p := newProject(t, binary, inTurn)
	p.succeeds("configure")
	together()
	p.store = t.TempDir()
	p.succeeds("configure", "--fresh") // known from the last run
	p.succeeds("deps", "lock")
	together()
	p.elsewhere().succeeds("configure") // known from the lock file
	together()
	newProject(t, binary, declared+"FetchContent_MakeAvailable("+names+")\n").succeeds("configure")
}

func testCredentials(t *testing.T, binary string) {
	server := upstream.Serve(t)
	repository, _ := tagged(t, server, "repo", "1")
	inURL := strings.NewReplacer("http://", "http://me:hunter2@")
	p := newProject(t, binary, content("a", inURL.Replace(archive(t, server, "a", "1"))+"?token=hunter2")+
		content("b", archive(t, server, "b", "2")+" HTTP_USERNAME me HTTP_PASSWORD hunter2")+content("repo", inURL.Replace(repository))+
		"ExternalProject_Add(c "+archive(t, server, "c", "3")+` HTTP_USERNAME me HTTP_PASSWORD hunter2 CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")`)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) {
		if _, password, _ := r.BasicAuth(); password == "hunter2" {
			honest.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	said := p.succeeds("-v", "--report", "report", "--trace", "trace") + p.succeeds("deps", "lock") + p.succeeds("deps", "list") +
		p.succeeds("deps", "sbom") + p.succeeds("plan", "--json")
	p.hides(said+p.read("ortbuild.lock")+p.read("report")+p.read("trace")+p.read("out/default/.ortbuild/deps.json"), "hunter2")
	// The early start from the lock file has no credentials, and must not spoil the real request.
	p.hides(p.elsewhere().succeeds("--locked"), "hunter2")
}

func testProxy(t *testing.T, binary string) {
	proxy := upstream.Serve(t)
	archive(t, proxy, "a", "1")
	p := newProject(t, binary, content("a", "URL http://origin.invalid/a.tgz"))
	p.env = append(p.env, "http_proxy="+proxy.URL)
	p.succeeds("configure")
	p.shows(p.read("out/default/_deps/a-src/version"), "^1$")
}

func testPlainFile(t *testing.T, binary string) {
	server := upstream.Serve(t)
	plain := "URL " + server.Put(t, "model.bin", []byte("w")) + " DOWNLOAD_NO_EXTRACT ON"
	p := newProject(t, binary, content("a", plain+" DOWNLOAD_NAME renamed")+content("b", plain+" SOURCE_DIR ${PROJECT_SOURCE_DIR}/data")+
		content("supplied", "URL "+server.URL+"/absent.tgz DOWNLOAD_DIR ${PROJECT_SOURCE_DIR}/data")+
		"ExternalProject_Add(c "+plain+` CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")`)
	p.write("data/absent.tgz", string(upstream.Tarball(upstream.Files{"version": "1"})))
	p.succeeds("-B", "b")
	p.shows(p.read("b/_deps/a-src/renamed")+p.read("data/model.bin")+p.read("b/c-prefix/src/model.bin")+p.read("b/_deps/supplied-src/version"), "^www1$")
	if requests := server.Requests(); len(requests) != 1 {
		t.Errorf("requests: %v", requests)
	}
}

func testListAndSBOM(t *testing.T, binary string) {
	server := upstream.Serve(t)
	repository, commit := tagged(t, server, "repo", "1")
	p := newProject(t, binary, content("a", archive(t, server, "a-2.5", "1")+" PATCH_COMMAND ${CMAKE_COMMAND} -E touch <SOURCE_DIR>/fixed")+content("repo", repository)+
		content("sys", archive(t, server, "sys", "2")+" FIND_PACKAGE_ARGS CONFIG PATHS ${PROJECT_SOURCE_DIR}"))
	p.write("sys-config.cmake", "")
	text, all := p.run(0, "deps", "list", "--json")
	p.shows(all, "sys comes from the system")
	var list report.Dependencies
	if err := json.Unmarshal([]byte(text), &list); err != nil || len(list.Dependencies) != 3 {
		t.Fatalf("%v\n%s", err, text)
	}
	a, repo, system := list.Dependencies[0], list.Dependencies[1], list.Dependencies[2]
	p.shows(fmt.Sprintln(a.Origin, a.Patches, a.AskedBy, a.LicenceFile, repo.Pin, system.State),
		`/a-2.5.tgz \[.* -E touch .*/fixed\] \[.*CMakeLists.txt:5\] .*/a-src/LICENSE.txt v1 \(`+commit+`\) system`)

	text, _ = p.run(0, "deps", "sbom")
	if again, _ := p.run(0, "deps", "sbom"); again != text {
		t.Errorf("two runs differ:\n%s\n%s", text, again)
	}
	p.shows(text, `"Patched by: cmake -E touch .+build.+/_deps/a-src/fixed"`)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	schema := cycloneDXSchema(t)
	if err := schema.Validate(document); err != nil {
		t.Errorf("%v\n%s", err, text)
	}
	document.(map[string]any)["components"].([]any)[0].(map[string]any)["type"] = "nonsense"
	if schema.Validate(document) == nil {
		t.Error("the schema accepts anything")
	}
	var bill cyclonedx.BOM
	if err := json.Unmarshal([]byte(text), &bill); err != nil {
		t.Fatal(err)
	}
	parts := *bill.Components
	p.shows(fmt.Sprintln(bill.Metadata.Component.Version, len(parts), parts[0].Version, parts[1].PackageURL, parts[2].Hashes), "^1.2 3 2.5 pkg:generic/repo@"+commit+".* <nil>")
}

// cycloneDXSchema compiles the standard's own schema, which its Go module carries.
func cycloneDXSchema(t *testing.T) *jsonschema.Schema {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.UseLoader(schemaFolder(filepath.Join(strings.TrimSpace(string(dir)), "schema")))
	schema, err := compiler.Compile("http://cyclonedx.org/schema/bom-1.6.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// schemaFolder answers every address with the file of that name, so that no request is made.
type schemaFolder string

func (dir schemaFolder) Load(address string) (any, error) {
	stem, _, _ := strings.Cut(filepath.Base(address), ".schema")
	files, _ := filepath.Glob(filepath.Join(string(dir), stem+".schema*.json")) // the module misspells one name
	if len(files) == 0 {
		return nil, fs.ErrNotExist
	}
	return jsonschema.FileLoader{}.Load("file://" + filepath.ToSlash(files[0]))
}
