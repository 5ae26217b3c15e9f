package deps_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/test/testenv"
	"ortbuild/internal/test/testenv/upstream"
)

// trickle sends an answer in small, late pieces, so that there is time to be killed in the middle of it.
type trickle struct{ http.ResponseWriter }

func (w trickle) Write(data []byte) (int, error) {
	time.Sleep(3 * time.Millisecond)
	defer w.ResponseWriter.(http.Flusher).Flush()
	return w.ResponseWriter.Write(data)
}

// stage is a moment of fetching, known by a path that appears when it begins.
type stage struct{ name, sign string }

// testKills kills ortbuild a random time into each stage, lets a later run
// finish, and compares what that run trusts with the result of an undisturbed one.
// ORTBUILD_TEST_KILLS sets the number of seeds.
func testKills(t *testing.T, binary string) {
	testenv.Need(t, "sh")
	server, files, noise := upstream.Serve(t), upstream.Files{}, rand.NewChaCha8([32]byte{})
	for i := range 150 {
		text := make([]byte, 1500)
		_, _ = noise.Read(text)
		files[fmt.Sprintf("d%d/f%d", i%10, i)] = hex.EncodeToString(text)
	}
	packed := "URL " + server.Put(t, "big.tgz", upstream.Tarball(files))
	repository, _ := tagged(t, server, "repo", "1")
	server.Meddle(func(w http.ResponseWriter, r *http.Request, honest http.Handler) { honest.ServeHTTP(trickle{w}, r) })
	const patch = " PATCH_COMMAND sh -c \"echo 1 >> begun\" COMMAND sleep 0.02 COMMAND sh -c \"echo 2 >> ended\""
	code := content("stored", packed+patch) + content("repo", repository) + content("placed", packed+patch+" <SOURCE_DIR>")
	outcome := func(p *project, build string) string {
		p.hides(p.succeeds("configure", "-B", build, "-S", "."), "warning")
		var sums string
		for _, name := range []string{"stored", "repo", "placed"} {
			dir := filepath.Join(p.dir, build, "_deps", name+"-src")
			_ = os.Remove(filepath.Join(dir, ".ortbuild-patched")) // it names the folder
			sum, err := filetree.Content(dir)
			sums += fmt.Sprintln(name, sum, err)
		}
		return sums
	}
	want := outcome(newProject(t, binary, code), "b")

	stages := []stage{
		{"download", "store/sources/partial/*/0"}, {"unpacking", "store/sources/scratch/*/content/top"},
		{"patching", "store/sources/scratch/*/content/begun"}, {"cloning", "store/sources/scratch/*/content/.git"},
		{"copying", "b/_deps/.ortbuild/*.partial"}, {"patching in place", "b/_deps/placed-src/begun"},
	}
	seeds, _ := strconv.Atoi(os.Getenv("ORTBUILD_TEST_KILLS"))
	killed := map[string]int{}
	for seed := range max(seeds, len(stages)) {
		p, random, at := newProject(t, binary, code), rand.New(rand.NewPCG(uint64(seed), 0)), stages[seed%len(stages)]
		p.store = filepath.Join(p.dir, "store")
		if killAt(p, at, time.Duration(random.IntN(15_000))*time.Microsecond) {
			killed[at.name]++
		}
		if again := stages[random.IntN(len(stages))]; killAt(p, again, 0) {
			killed[again.name]++
		}
		for _, build := range []string{"b", "new"} {
			if got := outcome(p, build); got != want {
				t.Errorf("seed %d, killed while %s; in %s:\n%swant:\n%s", seed, at.name, build, got, want)
			}
		}
	}
	t.Logf("kills: %v", killed)
	if len(killed) == 0 {
		t.Error("every run ended before it could be killed")
	}
}

// killAt reports whether the run reached the stage and was still there to be killed.
func killAt(p *project, at stage, delay time.Duration) bool {
	command := p.command("configure", "-B", "b", "-S", ".")
	if err := command.Start(); err != nil {
		p.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case <-ended:
			return false
		case <-time.After(500 * time.Microsecond):
		}
		if signs, _ := filepath.Glob(filepath.Join(p.dir, at.sign)); signs != nil {
			time.Sleep(delay)
			_ = command.Process.Kill()
			return <-ended != nil
		}
	}
}
