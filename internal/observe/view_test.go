package observe

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ortbuild/internal/base/wire"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// reloaded returns a new view with the stored answers to subjects.
func reloaded(env []string, subjects ...*Subject) (*View, []*Subject) {
	var e wire.Encoder
	EncodeAnswers(&e, subjects)
	v := NewView(Options{Env: env})
	return v, v.DecodeAnswers(wire.NewDecoder(e.Data))
}

func TestYoungFileIsReadAgain(t *testing.T) {
	name := filepath.ToSlash(t.TempDir()) + "/a"
	write(t, name, "old")
	v := NewView(Options{})
	s := v.File(name)
	v.Observe(s)
	// As if the write had come within the same tick of the file system's clock.
	write(t, name, "new")
	s.stamp = Stat(name)
	if next, subjects := reloaded(nil, s); next.Unchanged(subjects) {
		t.Fatal("the stamp was believed")
	}
}

func TestEachAspectNoticesItsOwnChange(t *testing.T) {
	changes := map[string]func(dir string){
		"bytes":   func(dir string) { write(t, dir+"/a", "other") },
		"removal": func(dir string) { os.Remove(dir + "/a") },
		"arrival": func(dir string) { write(t, dir+"/b", "") },
	}
	for _, c := range []struct {
		aspect        Aspect
		name, notices string
	}{
		{Content, "/a", "bytes removal"}, {Content, "/b", "arrival"}, {Content, "", "arrival removal"},
		{Presence, "/a", "removal"}, {Presence, "/b", "arrival"}, {Presence, "", ""},
	} {
		for kind, change := range changes {
			dir := filepath.ToSlash(t.TempDir())
			write(t, dir+"/a", "text")
			v := NewView(Options{})
			facts := []*Fact{v.Observe(v.Subject(c.aspect, dir+c.name))}
			change(dir)
			if !v.Holds(facts) {
				t.Error("an answer changed within an epoch")
			}
			next, subjects := reloaded(nil, facts[0].Subject)
			if want := Mentions([]byte(c.notices), kind); next.Unchanged(subjects) == want {
				t.Errorf("aspect %d of %q, after %s: noticed is not %v", c.aspect, c.name, kind, want)
			}
		}
	}
}

func TestEnvironmentLeavesOutTheSession(t *testing.T) {
	v := NewView(Options{Env: []string{"A=1", "B=2", "TERM=xterm", "SSH_TTY=/dev/pts/1"}})
	was := v.Environment("")
	for env, want := range map[*[]string][]string{
		{"A=1", "B=2", "TERM=dumb", "SHLVL=3", "EMPTY="}: nil,
		{"A=1", "B=3"}:        {"B"},
		{"B=2"}:               {"A"},
		{"A=1", "B=2", "C=3"}: {"C"},
	} {
		next := NewView(Options{Env: *env})
		var stored []*Fact
		for _, f := range was {
			stored = append(stored, next.Fact(next.Subject(f.Subject.Aspect, f.Subject.Name), f.State))
		}
		if got := ChangedVariables(stored, next.Environment("")); !slices.Equal(got, want) || next.Holds(stored) != (want == nil) {
			t.Errorf("%v: changed are %v, want %v", *env, got, want)
		}
	}
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]bool{
		"$ARCH": true, "${ARCH:-x}": true, "environ['ARCH']": true, "\x00ARCH\x00": true, "\x00TARGET_ARCH\x00": true,
		"ARCHIVE": false, "$TARGET_ARCH ": false, "arch": false,
	} {
		if Mentions([]byte(text), "ARCH") != want {
			t.Errorf("%q: not %v", text, want)
		}
	}
}
