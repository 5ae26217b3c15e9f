package deps_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ortbuild/orchestrator/internal/configure/deps"
)

func TestReadLock(t *testing.T) {
	pin := func(digit, configuration string) string {
		return "[[dependency]]\nname = 'lib'\ngit = './lib'\nref = 'v1'\ncommit = '" + strings.Repeat(digit, 40) + "'\nconfigurations = ['" + configuration + "']\n"
	}
	read := func(text string) (*deps.Lock, error) {
		path := filepath.Join(t.TempDir(), deps.LockName)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return deps.ReadLock(path)
	}
	const head = "version = 1\n"
	whole := head + pin("a", "one")
	for text, want := range map[string]string{
		strings.Replace(whole, "dependency", "dependencies", 1): ":2: error: the lock file cannot be read: dependencies is not one of its keys",
		strings.Replace(whole, "ref =", "tag =", 1):             "needs git, ref and a whole commit",
		strings.Replace(whole, "ref = 'v1'", "", 1):             "needs git, ref and a whole commit",
		whole + pin("b", "two"):                                 "pins lib to both aaaa",
		"version = 2\nnovelty = true\n":                         "has version 2",
		"":                                                      "states no version",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}
	lock, err := read(whole + "reviewed_by = 'x'\n" + pin("a", "two"))
	if err != nil || len(lock.Pins) != 1 || !slices.Equal(lock.Pins[0].Configurations, []string{"one", "two"}) {
		t.Errorf("a repeated entry gave %+v, %v", lock, err)
	}
}
