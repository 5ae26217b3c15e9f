package host

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
)

const large, settleTime = 256 << 10, 2 * time.Second

func check(record []byte, env []string) (reason string, refreshed []byte) {
	return Check(context.Background(), record, observe.NewView(observe.Options{Env: env}), nil, observe.Tolerance{})
}

func changed(record []byte, env []string) string {
	reason, _ := check(record, env)
	return reason
}

// Stamps are trusted only once they are settleTime old, so the cases share one wait.
func TestStampsHideNoChange(t *testing.T) {
	t.Parallel()
	cases := []struct {
		want   string
		change func(root string) error
	}{
		{"", func(string) error { return nil }},
		{"", func(root string) error { return os.Chtimes(root+"/read", time.Now(), time.Now()) }},
		{"", func(root string) error { return os.WriteFile(root+"/src/.a.c.swp", nil, 0o644) }},
		{"", func(root string) error { return os.WriteFile(root+"/out/made.c", nil, 0o644) }},
		{"/read changed", func(root string) error { // same size, same time
			info, _ := os.Stat(root + "/read")
			must(t, os.WriteFile(root+"/read", []byte("2"), 0o644))
			return os.Chtimes(root+"/read", info.ModTime(), info.ModTime())
		}},
		{"/big changed", func(root string) error { return os.Truncate(root+"/big", large+2) }},
		{"/tool changed", func(root string) error { return os.Chmod(root+"/tool", 0o755) }},
		{"/lib/listed.cc is gone", func(root string) error { return os.Remove(root + "/lib/listed.cc") }},
		{"/lib/optional appeared", func(root string) error { return os.WriteFile(root+"/lib/optional", nil, 0o644) }},
		{"/no/such appeared", func(root string) error { return os.MkdirAll(root+"/no/such", 0o777) }},
		{"/lib/dangling appeared", func(root string) error { return os.WriteFile(root+"/later", nil, 0o644) }},
		{"/*.c", func(root string) error { return os.WriteFile(root+"/src/deep/c.c", nil, 0o644) }},
	}
	roots := make([]string, len(cases))
	for i := range cases {
		roots[i] = plant(t, t.TempDir(), "read", "1", "tool", "", "big", strings.Repeat("x", large+1),
			"src/a.c", "", "src/deep/b.c", "", "lib/listed.cc", "", "out/x", "")
		must(t, os.Symlink("../later", roots[i]+"/lib/dangling"))
	}
	time.Sleep(settleTime + 50*time.Millisecond)
	for i, c := range cases {
		root := roots[i]
		h, _ := project(t, root, false)
		_, err := h.ReadFile(root + "/read")
		must(t, err)
		h.Observe(root + "/big")
		for _, name := range []string{"tool", "lib/listed.cc", "lib/optional", "lib/dangling", "no/such"} {
			h.Stat(root + "/" + name)
		}
		h.Glob(interp.Glob{Pattern: root + "/*.c", Recurse: true})
		reason, record := check(h.Record(nil, nil), nil)
		if reason != "" || record == nil {
			t.Fatalf("a new record gave %q, refreshed: %v", reason, record != nil)
		}
		if _, again := check(record, nil); again != nil {
			t.Error("a refreshed record was refreshed again")
		}
		must(t, c.change(root))
		if got := changed(record, nil); !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("case %d gave %q, want %q", i, got, c.want)
		}
	}
}

func TestChangesWhileConfiguringAreSeen(t *testing.T) {
	for _, name := range []string{"read", "new.c"} {
		root := plant(t, t.TempDir(), "read", "1")
		h, _ := project(t, root, false)
		h.Observe(root + "/read")
		h.Glob(interp.Glob{Pattern: root + "/*.c"})
		plant(t, root, name, "2")
		if got := changed(h.Record(nil, nil), nil); !strings.Contains(got, name) {
			t.Errorf("a change to %s gave %q", name, got)
		}
	}
}

func TestRecordHoldsNoSecretAndSurvivesNoDamage(t *testing.T) {
	env := []string{"TOKEN=hunter2"}
	h := New(t.Context(), Options{Env: env})
	h.LookupEnv("TOKEN")
	record := h.Record(nil, nil)
	if strings.Contains(string(record), "hunter2") || changed(record, env) != "" || changed(record, []string{"TOKEN=x"}) == "" {
		t.Fatalf("the record is %q", record)
	}
	for i := range record {
		damaged := slices.Clone(record)
		damaged[i] ^= 1
		if changed(damaged, env) == "" || changed(record[:i], env) == "" {
			t.Fatalf("damage at byte %d went unseen", i)
		}
	}
}

func BenchmarkChanged20000Sources(b *testing.B) {
	root := b.TempDir()
	var names []string
	for i := range 20000 {
		names = append(names, fmt.Sprintf("d%d/f%d.c", i/100, i))
		root = plant(b, root, names[i], "")
	}
	time.Sleep(settleTime)
	h, _ := project(b, root, false)
	h.Glob(interp.Glob{Pattern: root + "/*.c", Recurse: true})
	for _, name := range names {
		h.Stat(root + "/" + name)
	}
	_, record := check(h.Record(nil, nil), nil)
	for b.Loop() {
		if reason := changed(record, nil); reason != "" {
			b.Fatal(reason)
		}
	}
}
