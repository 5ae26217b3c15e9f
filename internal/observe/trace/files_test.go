//go:build linux && (amd64 || arm64)

package trace

import (
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatAScriptDoesToFiles(t *testing.T) {
	for _, c := range []struct{ name, setup, script, want string }{
		{"read", "echo 1 >a; echo 2 >b", "cat a", "a: read"},
		{"absence", "", "test -e a; cat no/b; true", "a: absent; no/b: absent"},
		{"listing", "mkdir d; touch d/x", "echo d/*", "d: listed"},
		{"another working folder", "mkdir d; touch d/x y", "cd d; cat x ../y", "d/x: read; y: read"},
		{"folder descriptors", "mkdir -p d/e; echo 1 >d/e/x", "grep -r 1 d", "d: listed; d/e: listed; d/e/x: read"},
		{"odd names", "touch 'a b' é", "cat 'a b' .//./é", "a b: read; é: read"},
		{"long path", "mkdir $(printf %0250d 0); touch a", "cat $(printf %0250d 0)/../a", "a: read"},

		{"chain of links", "touch c; ln -s c b; ln -s b a", "cat a", "a: link; b: link; c: read"},
		{"dangling link", "ln -s b a", "! cat a", "a: link; b: absent"},
		{"loop of links", "ln -s b a; ln -s a b", "! cat a", "a: link; b: link"},
		{"linked folder", "mkdir d; touch d/x; ln -s d l", "cat l/x", "l: link; l/x: read"},
		{"up from a link", "mkdir -p d/e; touch d/x; ln -s d/e l", "cat l/../x", "l: link; l/../x: read"},
		{"write through a link", "touch b; ln -s b a", "echo 1 >a", "a: link; b: wrote"},
		{"new links", "touch a", "ln a hard; ln -s a soft", "a: read; hard: absent wrote created; soft: absent wrote created"},
		{"link turned elsewhere", "mkdir d e; touch d/x e/x; ln -s d l", "cat l/x; rm l; ln -s e l; cat l/x", "d/x: read; l: link wrote; l/x: read"},
		{"by way of /proc", "touch a b", `cat /proc/self/cwd/a "/proc/../$PWD/b"`, "a: read; b: read"},

		{"create", "", "echo 1 >a; cat a", "a: wrote created"},
		{"overwrite", "echo 1 >a", "echo 2 >a; cat a", "a: wrote"},
		{"append", "echo 1 >a", "echo 2 >>a", "a: wrote in-place"},
		{"append to nothing", "", "echo 2 >>a", "a: wrote created in-place"},
		{"edit", "echo 1 >a", "sed -i s/1/2/ a", "a: read wrote renamed"},
		{"mode", "touch a", "chmod +x a", "a: touched in-place"},
		{"remove", "mkdir d; touch d/x", "rm -r d", "d: listed removed; d/x: removed"},
		{"failed write", "", "! (echo 1 >no/a)", "no/a: absent"},
		{"rename", "touch a", "mv a b", "a: read removed renamed; b: wrote created renamed"},
		{"rename a folder", "mkdir d; touch d/x", "mv d e",
			"d: listed removed renamed; d/x: read removed renamed; e: wrote created renamed; e/x: wrote created renamed"},
		{"write and rename", "", "echo 1 >t; mv t a", "a: wrote created renamed"},
		{"temporary files", "", "d=$(mktemp -d -p .); echo 1 >$d/t; cat $d/t; test -e $d/u; rm -r $d", ""},
		{"pipeline and subshells", "touch a b", "(cat a &  cat b; wait) | sort >c", "a: read; b: read; c: wrote created"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSandbox(t, c.setup)
			log, _ := s.observe(0, nil, "sh", "-c", c.script)
			s.expect(log, c.want)
		})
	}
}

func TestLookingIsAUse(t *testing.T) {
	s := newSandbox(t, "touch a")
	log, _ := s.observe(0, nil, "sh", "-c", "test -s a; cat /proc/self/stat >/dev/null")
	if uses := usesOf(log, s.path("a")); uses != Looked {
		t.Errorf("uses of a: %b", uses)
	}
	if i := slices.IndexFunc(log.Files, func(f File) bool { return isVirtual(f.Path) }); i >= 0 {
		t.Errorf("the log has %s", log.Files[i].Path)
	}
}

func TestALinkIntoProcIsAGap(t *testing.T) {
	s := newSandbox(t, "touch a; ln -s /proc/self/cwd here")
	log, _ := s.observe(0, nil, "cat", "here/a")
	if !slices.Equal(gapKinds(log), []GapKind{OtherView}) {
		t.Errorf("gaps: %v", log.Gaps)
	}
}

func TestScriptsAndTheirInterpreters(t *testing.T) {
	s := newSandbox(t, `cp /bin/sh shell; printf '#! ./shell -e\n' >inner; printf '#!%s/inner\n' "$PWD" >outer
		echo 'cat data' >bare; touch data; chmod +x inner outer bare`)
	for _, args := range [][]string{{"./outer"}, {"env", "./outer"}} {
		log, _ := s.observe(0, nil, args...)
		s.expect(log, "inner: read executed; outer: executed; shell: executed")
		if loader := loaderOf(t, s.path("shell")); usesOf(log, loader)&Executed == 0 {
			t.Errorf("%s is missing", loader)
		}
	}
	log, _ := s.observe(0, nil, "./bare")
	s.expect(log, "bare: read executed; data: read")
}

func loaderOf(t *testing.T, program string) string {
	file, err := elf.Open(program)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	section := file.Section(".interp")
	if section == nil {
		t.Skip(program, "is static")
	}
	name, _ := io.ReadAll(section.Open())
	loader, _ := filepath.EvalSymlinks(strings.TrimRight(string(name), "\x00"))
	return loader
}

func TestPlacesOnPathBeforeTheProgram(t *testing.T) {
	s := newSandbox(t, "mkdir first second; printf '#!/bin/sh\n' >second/tool; chmod +x second/tool")
	spec := s.spec("tool")
	spec.Env = []string{"PATH=" + s.path("first") + ":" + s.path("second") + ":" + s.path("third")}
	_, log, err := Run(t.Context(), spec, nil)
	if err != nil {
		t.Fatal(err)
	}
	s.expect(log, "first/tool: absent; second/tool: read executed")
}

func TestHookSeesEachFileOnceAndUnchanged(t *testing.T) {
	s := newSandbox(t, "for f in a b c d e; do printf old-$f >$f; done")
	var seen []string
	s.observe(0, func(f File) {
		if within(f.Path, s.dir) {
			content, _ := os.ReadFile(f.Path)
			seen = append(seen, filepath.Base(f.Path)+"="+string(content))
		}
	}, "sh", "-ec", "echo 1 >a; echo 2 >a; echo 3 >>b; rm c; mv d e; echo 4 >f")
	if got := strings.Join(seen, " "); got != "a=old-a b=old-b c=old-c d=old-d e=old-e f=" {
		t.Error(got)
	}
}

func TestPanicInTheHookIsAnError(t *testing.T) {
	s := newSandbox(t, "")
	_, _, err := Run(t.Context(), s.spec("sh", "-c", "echo 1 >a; echo 2 >b"), func(File) { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") || lstat(s.path("b")) == nil {
		t.Errorf("error %v, b %v", err, lstat(s.path("b")))
	}
}
