//go:build corpus

package oracle

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"ortbuild/internal/test/testenv"
)

// corpus is testdata/corpus.toml.
type corpus struct {
	Batch []struct {
		// Packages are each a Debian source package's name, then any arguments for both tools.
		Packages []string
		// FirstTry names the packages that matched before anything was changed for the batch.
		FirstTry []string `toml:"first_try"`
	}
	KnownFailing map[string]excuse `toml:"known_failing"`
}

// excuse says why a package differs in the subjects that a regular expression matches. It must match in all others.
type excuse struct{ Subjects, Reason string }

// TestCorpus compares ortbuild with CMake on projects that neither was written for.
// ORTBUILD_CORPUS_DIR moves the folder in which their sources are kept between runs.
func TestCorpus(t *testing.T) {
	tools := Find(t)
	text, err := os.Open("../../../testdata/corpus.toml")
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	var list corpus
	if err := toml.NewDecoder(text).DisallowUnknownFields().Decode(&list); err != nil {
		t.Fatal(err)
	}
	for _, batch := range list.Batch {
		for _, entry := range batch.Packages {
			words := strings.Fields(entry)
			t.Run(words[0], func(t *testing.T) {
				t.Parallel()
				result := tools.Compare(t, debianSource(t, words[0]), words[1:]...)
				judge(t, result, list.KnownFailing[words[0]])
			})
		}
	}
}

func judge(t *testing.T, result Result, known excuse) {
	const shown = 12
	t.Logf("%d subjects compared, %d differences", result.Compared, len(result.Differences))
	if result.Compared == 0 {
		t.Error("CMake has nothing to build here, so the package shows nothing")
	}
	unexpected := result.Differences
	if known.Subjects != "" {
		t.Log("known to differ: " + known.Reason)
		unexpected = slices.DeleteFunc(slices.Clone(unexpected), regexp.MustCompile(known.Subjects).MatchString)
		if len(unexpected) == len(result.Differences) {
			t.Error("the subjects that were known to differ match now: remove it from known_failing")
		}
	}
	if len(unexpected) > 0 {
		t.Error(strings.Join(unexpected[:min(shown, len(unexpected))], "\n"))
	}
}

// debianSource returns a fresh copy of a source package, since some write into their own tree.
func debianSource(t *testing.T, name string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	kept := filepath.Join(cmp.Or(os.Getenv("ORTBUILD_CORPUS_DIR"), filepath.Join(cache, "ortbuild-corpus")), name)
	run := func(dir, program string, args ...string) {
		cmd := exec.Command(testenv.Need(t, program), args...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, output)
		}
	}
	if _, err := os.Stat(kept); err != nil {
		if err := os.MkdirAll(kept+".partial", 0o755); err != nil {
			t.Fatal(err)
		}
		run(kept+".partial", "apt-get", "source", "--download-only", "--only-source", name)
		if err := os.Rename(kept+".partial", kept); err != nil {
			t.Fatal(err)
		}
	}
	descriptions, _ := filepath.Glob(filepath.Join(kept, "*.dsc")) // the pattern is well formed
	if len(descriptions) != 1 {
		t.Fatalf("%s should hold one .dsc file: remove it and run again", kept)
	}
	work := t.TempDir()
	run(work, "dpkg-source", "--no-check", "--no-copy", "-x", descriptions[0], name)
	return filepath.Join(work, name)
}
