//go:build unix

package engine

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ortbuild/internal/api/event"
	"ortbuild/internal/observe"
)

// generators returns a project whose commands run side by side, each for long enough to be stored.
func generators(t *testing.T, scripts map[string]string) *project {
	needObservation(t)
	p := newProject(t)
	p.Pool.Close()
	p.Pool = NewPool(len(scripts), 1<<40)
	p.Env = []string{"PATH=" + os.Getenv("PATH"), "TOKEN=https://me:env-secret@example.invalid/", "WORD=one"}
	p.write("in", "text\n")
	for name, script := range scripts {
		p.write(name+".sh", "sleep 0.5\n"+script+"\n")
		p.shell("out/"+name, "", "sh "+name+".sh out/"+name+" arg-secret")
	}
	return p
}

// afresh builds in a new folder, and returns what the store served.
func (p *project) afresh() (served []string) {
	p.Helper()
	p.must(os.RemoveAll(p.out))
	_, err := p.try()
	p.must(err)
	for _, f := range p.finished() {
		if f.Outcome == event.Cached {
			served = append(served, f.Action.Description)
		}
	}
	return served
}

// untilServed requires that the store comes to serve one output, and never another. How soon depends on when the minutes turn.
func (p *project) untilServed(name string) {
	p.Helper()
	for round := range 20 {
		switch served := p.afresh(); {
		case len(served) > 0 && (round < 2 || !slices.Equal(served, []string{name})):
			p.Fatalf("build %d took %q from the store", round+1, served)
		case len(served) > 0:
			return
		}
	}
	p.why("out/"+name, fromStore)
}

func TestACommandThatAgreesWithItselfIsRestored(t *testing.T) {
	p := generators(t, map[string]string{"made": `cat in >$1; [ -f extra ] && cat extra >>$1; echo "$WORD$COLUMNS" >>$1
		mkdir out/side out/side/void; cp in out/side/tool; chmod 750 out/side/tool; echo said`})
	p.untilServed("made")
	if p.read("out/made") != "text\none\n" || p.read("out/side/tool") != "text\n" || modeOf(p.path("out/side/tool")) != 0o750 ||
		!modeOf(p.path("out/side/void")).IsDir() || p.finished()[0].Output != "said\n" {
		t.Fatal("the store did not give what the command makes")
	}
	if made, tool := observe.Stat(p.path("out/made")), observe.Stat(p.path("out/side/tool")); made.Modified != tool.Modified {
		t.Fatal("make would find one of the files out of date")
	}
	p.build("")

	// The record is that of a run: it has what the command read and wrote undeclared.
	p.must(os.Remove(p.path("out/side/tool")))
	p.must(os.Remove(p.path("out/side/void")))
	p.must(os.Remove(p.path("out/side")))
	if result, err := p.try(); err != nil || result.UpToDate != 0 || p.read("out/side/tool") != "text\n" {
		t.Fatal("a deleted file was not made again", err)
	}
	p.write("extra", "more\n")
	p.must(os.RemoveAll(p.path("out/side")))
	p.build("made")
	p.must(os.Remove(p.path("extra")))

	p.Env[2] = "WORD=two"
	if served := p.afresh(); served != nil || p.read("out/made") != "text\ntwo\n" {
		t.Fatal("a variable did not count")
	}
	p.Env[2] = "WORD=one"
	p.must(os.RemoveAll(p.Store.Dir() + "/v1/cas"))
	if served := p.afresh(); served != nil || p.read("out/side/tool") != "text\n" {
		t.Fatal("lost files were no miss")
	}
	p.Env = append(p.Env, "COLUMNS=40")
	if served := p.afresh(); served != nil || p.read("out/made") != "text\none40\n" {
		t.Fatal("a variable of the terminal did not count")
	}
}

func TestWhatIsNeverRestoredAndNoSecretIsStored(t *testing.T) {
	p := generators(t, map[string]string{
		"pure":     "echo $2 $TOKEN | tee $1 out/$2",
		"process":  "echo $$ >$1",
		"clock":    "touch $1; stat -c %Y $1 | cksum >$1",
		"random":   "head -c1 /dev/urandom >/dev/null; cp in $1",
		"terminal": "(true </dev/tty) 2>/dev/null; cp in $1",
		"outside":  "cp in $1; echo ran >>log",
		"touching": "cp in $1; chmod +x other",
		"dating":   "cp in $1; touch -t 200001010000 $1",
		"indexing": "cp in $1; mkdir -p out/repo/.git; cp in out/repo/.git/index",
		"linking":  "cp in $1; ln -s linking $1.link",
	})
	p.write("other", "")
	p.untilServed("pure")
	p.contains(p.read("out/arg-secret"), "arg-secret", "env-secret")
	for name, reason := range map[string]string{
		"process": "different files", "clock": "different files", "random": "random bytes", "terminal": "the terminal", "outside": "changes log",
		"touching": "time or the mode of a file", "dating": "sets the time", "linking": "neither a file", "indexing": "an index of git",
	} {
		p.why("out/"+name, reason)
	}
	p.must(filepath.WalkDir(p.Store.Dir(), func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); bytes.Contains(data, []byte("-secret")) {
			t.Errorf("%s holds a secret: %q", name, data)
		}
		return err
	}))
}
