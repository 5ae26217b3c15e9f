//go:build corpus

package oracle

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"ortbuild/internal/test/testenv"
)

// needInstalled ends a test unless those Debian packages are installed.
func needInstalled(t *testing.T, packages []string) {
	missing := slices.DeleteFunc(slices.Clone(packages), func(name string) bool {
		// A package that dpkg has never seen is an error, with no status.
		status, _ := exec.Command(testenv.Need(t, "dpkg-query"), "-W", "-f", "${db:Status-Status}\n", name).Output()
		return slices.Contains(strings.Fields(string(status)), "installed")
	})
	if len(missing) > 0 {
		testenv.Lacks(t, "needs Debian packages: apt-get install --no-install-recommends "+strings.Join(missing, " "))
	}
}

// archive is Debian's source packages. It has package lists of its own, so the system's
// need no deb-src line, and nothing can be installed from a suite that it reads.
type archive struct {
	kept, lists string // the downloads, which last between runs, and apt's files, which do not

	downloading sync.Mutex      // apt locks its lists
	updated     map[string]bool // by suite
}

func openArchive(t *testing.T) *archive {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	kept := cmp.Or(os.Getenv("ORTBUILD_CORPUS_DIR"), filepath.Join(cache, "ortbuild-corpus"))
	return &archive{kept: kept, lists: t.TempDir(), updated: map[string]bool{}}
}

// unpack returns a fresh copy of a source package, since some write into their own tree.
func (a *archive) unpack(t *testing.T, suite, name string) string {
	kept := filepath.Join(a.kept, suite, name)
	a.download(t, suite, name, kept)
	descriptions, _ := filepath.Glob(filepath.Join(kept, "*.dsc")) // the pattern is well formed
	if len(descriptions) != 1 {
		t.Fatalf("%s should hold one .dsc file: remove it and run again", kept)
	}
	work := t.TempDir()
	run(t, work, "dpkg-source", "--no-check", "--no-copy", "-x", descriptions[0], name)
	return filepath.Join(work, name)
}

func (a *archive) download(t *testing.T, suite, name, kept string) {
	a.downloading.Lock()
	defer a.downloading.Unlock()
	if _, err := os.Stat(kept); err == nil {
		return
	}
	state, partial := filepath.Join(a.lists, suite), kept+".partial"
	if err := cmp.Or(os.MkdirAll(filepath.Join(state, "lists", "partial"), 0o755), os.MkdirAll(partial, 0o755)); err != nil {
		t.Fatal(err)
	}
	list := filepath.Join(state, "sources.list")
	apt := func(args ...string) {
		run(t, partial, "apt-get", append([]string{
			"-qq", "-o", "Dir::Etc::SourceList=" + list, "-o", "Dir::Etc::SourceParts=-",
			"-o", "Dir::State::Lists=" + filepath.Join(state, "lists"), "-o", "Dir::Cache=" + state,
		}, args...)...)
	}
	if !a.updated[suite] {
		line := fmt.Sprintf("deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n", debianMirror(t), suite)
		if err := os.WriteFile(list, []byte(line), 0o644); err != nil {
			t.Fatal(err)
		}
		apt("update")
		a.updated[suite] = true
	}
	apt("source", "--download-only", "--only-source", name)
	if err := os.Rename(partial, kept); err != nil {
		t.Fatal(err)
	}
}

// debianMirror returns the address that the system has Debian's packages from.
func debianMirror(t *testing.T) string {
	addresses := strings.Fields(run(t, "", "apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"))
	if len(addresses) == 0 {
		testenv.Lacks(t, "needs a Debian mirror among apt's lists: run apt-get update")
	}
	return addresses[0]
}

func run(t *testing.T, dir, program string, args ...string) string {
	var stderr strings.Builder
	cmd := exec.Command(testenv.Need(t, program), args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}
