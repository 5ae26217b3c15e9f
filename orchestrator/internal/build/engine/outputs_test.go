//go:build unix

package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

func TestSharingBetweenCheckouts(t *testing.T) {
	for name, c := range map[string]struct {
		source, flags       string
		relocatable, shared bool
	}{
		"plain":             {source: "int v;", shared: true},
		"debug":             {source: "int v;", flags: "-g", shared: true},
		"unused macro":      {source: "#define HERE __FILE__\nint v;", flags: "-g", shared: true},
		"file":              {source: "const char *v = __FILE__;"},
		"assert":            {source: "#include <assert.h>\nvoid f(int x) { assert(x); }"},
		"file in pieces":    {source: "#define HERE __FILE__\nvoid f(char *to) { __builtin_memcpy(to, HERE, 16); }", flags: "-O2"},
		"length of file":    {source: "#define N sizeof(__FILE__)\nint v = N;"},
		"folded file":       {source: "#define AT(i) __FILE__[i]\n#define FIRST AT(1)\nint f(void) { return FIRST; }", flags: "-O2"},
		"pasted file":       {source: "#define JOIN(a, b) a##b\nint v = sizeof JOIN(__FI, LE__);"},
		"pasted macro":      {source: "#define AT_WARN sizeof __FILE__\n#define AT(level) AT_##level\nint v = AT(WARN);"},
		"file in a flag":    {source: "int v = sizeof HERE;", flags: "-DHERE=__FILE__"},
		"base file":         {source: "int v = sizeof __BASE_FILE__;"},
		"builtin file":      {source: "int f(void) { return __builtin_strlen(__builtin_FILE()); }", flags: "-O2"},
		"map of a parent":   {source: "const char *v = __FILE__;", flags: "-fmacro-prefix-map=" + os.TempDir() + "=."},
		"inactive file":     {source: "#ifdef TRACE\nint v = sizeof __FILE__;\n#endif\nint w;", shared: true},
		"dropped file":      {source: "#define DROP(x) 0\nint v = DROP(__FILE__);", flags: "-g", shared: true},
		"file in a string":  {source: `const char *v = "__FILE__"; /* __FILE__ */`, shared: true},
		"unused assert":     {source: "#include <assert.h>\nstatic inline void f(int x) { assert(x); }", shared: true},
		"path in a macro":   {source: "int v = sizeof(DIR);", flags: `-DDIR="@/data"`},
		"link-time code":    {source: "int v;", flags: "-flto"},
		"relocatable file":  {source: "const char *v = __FILE__;", flags: "-g", relocatable: true, shared: true},
		"relocatable macro": {source: "const char *v = DIR;", flags: `-DDIR="@/data"`, relocatable: true},
	} {
		t.Run(name, func(t *testing.T) {
			first := newProject(t)
			second := checkout(t, first.Store)
			for _, p := range []*project{first, second} {
				p.options.Relocatable = c.relocatable
				p.write("a.c", c.source+"\n")
				p.compile("a.c", "-I@/include "+c.flags)
			}
			first.build("a.c.o")
			if !c.shared {
				second.build("a.c.o")
				return
			}
			second.build("(a.c.o)")
			second.must(os.RemoveAll(second.out))
			second.VerifyHits = true
			second.build("a.c.o")
		})
	}
}

func TestWarningsAreReplayedAndFailuresAreNot(t *testing.T) {
	first := newProject(t)
	p := checkout(t, first.Store)
	for _, p := range []*project{first, p} {
		p.write("a.c", "#warning careful\n")
		p.compile("a.c", "")
	}
	first.build("a.c.o")
	p.build("(a.c.o)")
	p.contains(p.finished()[0].Output, p.path("a.c"), "careful")

	p.write("a.c", "#error broken\n")
	for range 2 {
		p.contains(p.fail(), "exited with status 1")
		p.contains(p.finished()[0].Output, "broken")
	}
	if _, err := os.Stat(p.path("out/a.c.o")); err == nil {
		t.Fatal("the old object is still there")
	}
}

func TestAlteredOutputsAndDamagedBlobs(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "int main(void) { return 7; }\n")
	p.compile("a.c", "")
	p.link("app", "out/a.c.o", "").Symlinks = []action.Symlink{{Path: p.path("out/alias"), Target: "app"}}
	p.build("a.c.o app")
	object := p.read("out/a.c.o")

	p.write("out/a.c.o", strings.Repeat("x", len(object))) // in place: a hard link would spoil the store too
	p.build("(a.c.o)")
	p.why("a.c.o", "was altered")
	p.must(os.Remove(p.path("out/alias")))
	p.build("(app)")
	p.must(os.Chmod(p.path("out/app"), 0o644))
	p.build("(app)")
	p.exits("out/alias", 7)

	name := digest.Bytes([]byte(object)).String()
	p.must(os.WriteFile(filepath.Join(p.Store.Dir(), "v1/cas", name[:2], name), []byte(strings.Repeat("x", len(object))), 0o666))
	p.must(os.Remove(p.path("out/a.c.o")))
	p.build("a.c.o")
	p.must(os.Remove(p.path("out/a.c.o")))
	p.build("(a.c.o)")
}

func TestVerifyHitsCatchesAHiddenInput(t *testing.T) {
	needObservation(t)
	p := newProject(t)
	p.write("a.c", "int v = V;\n")
	p.write("launcher", "#!/bin/sh\nexec \"$@\" -DV=$$\n") // the number of a process is no input that can be seen
	a := p.compile("a.c", "")
	a.Commands[0].Args = append([]string{p.path("launcher")}, a.Commands[0].Args...)
	p.build("a.c.o")
	p.must(os.RemoveAll(p.out))
	p.VerifyHits = true
	p.contains(p.fail(), "a.c.o differs from the cached copy")
}

func TestCustomCommands(t *testing.T) {
	p := newProject(t)
	p.write("in", "1")
	p.shell("out/log", "in", "cat in >> out/log")
	p.shell("out/stamp", "in", "sleep 0.02; touch out/stamp")
	p.shell("out/after", "out/stamp", "echo done > out/after")
	p.build("log stamp after")
	p.build("")
	p.write("in", "2")
	p.build("log stamp after")
	if log := p.read("out/log"); log != "2" {
		t.Fatalf("the old output was kept: %q", log)
	}
	p.must(os.RemoveAll(p.out))
	p.build("log stamp after")

	p.shell("out/never", "", "true")
	p.shell("out/target", "", "true").AlwaysRun = true
	p.build("never target")
	p.build("never target")
}

func TestCustomCommandLeavesTheUsersFile(t *testing.T) {
	p := newProject(t)
	p.write("kept.txt", "mine")
	p.shell("kept.txt", "", "true")
	p.shell("made.txt", "", "echo made > made.txt")
	p.shell("out/made", "", "echo made > out/made")
	p.build("kept.txt made.txt made")
	p.write("out/notes", "mine")
	if cleaned, err := Clean(p.src, p.out, nil); cleaned.Removed != 2 || err != nil {
		t.Fatalf("%+v: %v", cleaned, err)
	}
	p.contains(p.read("kept.txt")+p.read("out/notes"), "minemine")
	p.build("made.txt made")
}

func TestOutputOfARemovedActionStopsShadowing(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "#include <v.h>\nint v = V;\n")
	p.write("last/v.h", "#define V 1\n")
	compile := p.compile("a.c", "-I@/out -I@/last")
	p.build("a.c.o")
	compile.OrderOnly = p.shell("out/v.h", "", "echo '#define V 2' > out/v.h").Outputs
	p.build("v.h a.c.o")
	p.actions, compile.OrderOnly = p.actions[:1], nil
	p.build("(a.c.o)")
}

func TestPostBuildStepFailsAsItself(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "int main(void) { return 0; }\n")
	p.compile("a.c", "")
	link := p.link("app", "out/a.c.o", "")
	link.Commands = append(link.Commands, action.Command{Args: []string{"sh", "-c", "test -e ../ok && echo signed >> app"}, Step: action.PostBuild})
	p.contains(p.fail(), "post-build step failed")
	p.exits("out/app", 0)
	p.write("ok", "")
	p.build("(app)")
	p.contains(p.read("out/app"), "signed")
	p.build("")
}

func TestLongCommandLine(t *testing.T) {
	p := newProject(t)
	p.write("it's here/a.c", "int main(void) { return 3; }\n")
	p.write("it's here/b.c", "")
	p.run("cc", "-c", "it's here/a.c", "-o", "it's here/a.o")
	p.run("cc", "-c", "it's here/b.c", "-o", "it's here/b.o")
	p.write("launcher", "#!/bin/sh\ntest $# -lt 5 && exec \"$@\"\n")
	command := &p.link("app", "", "").Commands[0]
	command.Args = append([]string{p.path("launcher")}, append(command.Args, p.path("it's here/a.o"))...)
	for range 100 {
		command.Args = append(command.Args, p.path(strings.Repeat("./", 700)+"it's here/b.o"))
	}
	p.build("app")
	p.exits("out/app", 3)
}

func TestUnwritableStoreOnlyWarns(t *testing.T) {
	p := newProject(t)
	p.write("file", "")
	p.Store = store.Open(p.path("file/store"))
	p.write("a.c", "int v;\n")
	p.compile("a.c", "")
	p.build("a.c.o")
	p.contains(fmt.Sprint(p.events), "results are not being cached")
	p.build("")
}

// sharedCache is a RemoteCache over another store.
type sharedCache struct{ local, remote *store.Store }

func transfer(from, to *store.Store, result *store.Result) bool {
	for _, file := range result.Files {
		data, err := from.Get(file.Digest)
		if _, putErr := to.Put(data); err != nil || putErr != nil {
			return false
		}
	}
	return true
}

func (c sharedCache) Fetch(_ context.Context, key digest.Digest) (*store.Result, bool) {
	result, ok := c.remote.GetResult(key)
	return result, ok && transfer(c.remote, c.local, result)
}

func (c sharedCache) Publish(key digest.Digest, result *store.Result) {
	if transfer(c.local, c.remote, result) {
		_ = c.remote.PutResult(key, result)
	}
}

func (sharedCache) Uploading() bool { return true }

func (c sharedCache) Amend(key digest.Digest, change func(*store.Result) *store.Result) {
	old, _ := c.remote.GetResult(key)
	if changed := change(old); changed != nil {
		c.Publish(key, changed)
	}
}

func TestRemoteCacheObeysTheSameRules(t *testing.T) {
	t.Parallel()
	remote := store.Open(t.TempDir())
	for _, step := range [][2]string{{"unused.h", "a.c.o"}, {"unused.h", "(a.c.o)"}, {"first/v.h", "a.c.o"}} {
		p := checkout(t, store.Open(t.TempDir()))
		p.RemoteCache = sharedCache{p.Store, remote}
		p.write("a.c", "#include <v.h>\nint v = V;\n")
		p.write("last/v.h", "#define V 1\n")
		p.write(step[0], "#define V 2\n")
		p.compile("a.c", "-I@/first -I@/last")
		p.build(step[1])
	}
}

func TestCommonActionRunsOnce(t *testing.T) {
	first := newProject(t)
	second := checkout(t, first.Store)
	second.Pool.Close()
	second.Pool = first.Pool
	var building sync.WaitGroup
	for _, p := range []*project{first, second} {
		p.write("a.c", "int v;\n")
		p.compile("a.c", "")
		building.Go(func() { _, _ = p.try() })
	}
	building.Wait()
	if a, b := first.finished()[0].Outcome, second.finished()[0].Outcome; min(a, b) != event.Ran || max(a, b) != event.Cached {
		t.Fatalf("outcomes %v and %v", a, b)
	}
}
