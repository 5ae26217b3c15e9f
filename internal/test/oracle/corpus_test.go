//go:build corpus

package oracle

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"ortbuild/internal/test/testenv"
)

// project is an entry of testdata/corpus.toml, which explains the fields.
type project struct {
	Package, Suite, Folder string
	Flags, Needs           []string
	CUDA                   bool
	KnownFailing           excuse `toml:"known_failing"`
}

// excuse says why a project differs in the subjects that a regular expression matches. It must match in all others.
type excuse struct{ Subjects, Reason string }

// TestCorpus compares ortbuild with CMake on projects that neither was written for.
func TestCorpus(t *testing.T) {
	tools, archive := Find(t), openArchive(t)
	projects := readTable[project](t, "corpus.toml")
	for _, name := range slices.Sorted(maps.Keys(projects)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := projects[name]
			needInstalled(t, p.Needs)
			if p.CUDA {
				testenv.Need(t, "nvcc")
			}
			source := archive.unpack(t, cmp.Or(p.Suite, "bookworm"), cmp.Or(p.Package, name))
			judge(t, tools.Compare(t, filepath.Join(source, p.Folder), p.Flags...), p.KnownFailing)
		})
	}
}

// readTable returns the entries of a file in the repository's testdata, by name.
func readTable[Entry any](t *testing.T, file string) map[string]Entry {
	text, err := os.Open(filepath.Join("../../../testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	var entries map[string]Entry
	if err := toml.NewDecoder(text).DisallowUnknownFields().Decode(&entries); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return entries
}

func judge(t *testing.T, result Result, known excuse) {
	const shown = 12
	t.Logf("%d subjects compared, %d differences", result.Compared, len(result.Differences))
	if result.Compared == 0 {
		t.Error("CMake has nothing to build here, so the project shows nothing")
	}
	unexpected := result.Differences
	if known.Subjects != "" {
		t.Log("known to differ: " + known.Reason)
		unexpected = slices.DeleteFunc(slices.Clone(unexpected), regexp.MustCompile(known.Subjects).MatchString)
		if len(unexpected) == len(result.Differences) {
			t.Error("the subjects that were known to differ match now: remove its known_failing")
		}
	}
	if len(unexpected) > 0 {
		t.Error(strings.Join(unexpected[:min(shown, len(unexpected))], "\n"))
	}
}
