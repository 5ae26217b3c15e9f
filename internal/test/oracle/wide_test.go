package oracle

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"ortbuild/internal/test/testenv"
)

func unpack(t *testing.T, name string) string {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	source := t.TempDir()
	if err := txtar.Write(archive, source); err != nil {
		t.Fatal(err)
	}
	return source
}

func TestAProjectWithRulesOfEveryKindMatches(t *testing.T) {
	tools, source := Find(t), unpack(t, "wide")
	for _, config := range []string{"", "Debug", "Release"} {
		if result := tools.Compare(t, source, "-DCMAKE_BUILD_TYPE="+config); len(result.Differences) > 0 {
			t.Errorf("%q:\n%s", config, strings.Join(result.Differences, "\n"))
		}
	}
}

// The project is made to differ between the tools, in one subject of each kind.
func TestEveryKindOfDifferenceIsSeen(t *testing.T) {
	differences := Find(t).Compare(t, unpack(t, "wide"), "-DDIFFER=ON").Differences
	for _, subject := range []string{
		"cache entry SETTING", "private cache entry RESULT", "compile /", "run echo", "test runs", "LABELS of test runs",
		"install notes.txt", "INTERFACE_COMPILE_DEFINITIONS of target built::core", "INTERFACE_COMPILE_DEFINITIONS of target wide::core",
	} {
		if !slices.ContainsFunc(differences, func(difference string) bool { return strings.HasPrefix(difference, subject) }) {
			t.Errorf("no difference in %q among:\n%s", subject, strings.Join(differences, "\n"))
		}
	}
}

func TestFindCUDACallsNvccAsCMakesScriptsDo(t *testing.T) {
	tools, source, nvcc := Find(t), unpack(t, "findcuda"), testenv.Need(t, "nvcc")
	for _, flag := range []string{"-DCMAKE_BUILD_TYPE=", "-DCMAKE_BUILD_TYPE=Release", "-DWITH_LANGUAGE=ON"} {
		if result := tools.Compare(t, source, flag, "-DCUDA_NVCC_EXECUTABLE="+nvcc); len(result.Differences) > 0 {
			t.Errorf("%s:\n%s", flag, strings.Join(result.Differences, "\n"))
		}
	}
}

func TestEachLibraryOfTheCUDAToolkitIsLinkedAsByCMake(t *testing.T) {
	testenv.Need(t, "nvcc")
	if result := Find(t).Compare(t, unpack(t, "cudalibraries")); len(result.Differences) > 0 {
		t.Error(strings.Join(result.Differences, "\n"))
	}
}
