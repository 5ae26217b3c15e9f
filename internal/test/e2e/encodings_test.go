package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/test/testenv"
)

const pinned = "a dependency that --locked takes only if the lock file is understood"

// Each file has a place, <note>, for a word that is not ASCII and does not bear on the result.
var settingsFiles = map[string]string{
	"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20) # <note>\nproject(p NONE)\ninclude(ops.cmake)\n" +
		"include(FetchContent)\nFetchContent_Declare(d URL ${PROJECT_SOURCE_DIR}/pinned.txt DOWNLOAD_NO_EXTRACT ON)\nFetchContent_MakeAvailable(d)\n" +
		"if(A)\n  message(STATUS \"got ${A} ${B} ${OPS}\")\nendif()\n",
	"CMakePresets.json": "{\"version\": 3,\n  \"configurePresets\": [{\"name\": \"p\", \"description\": \"<note>\", \"cacheVariables\": {\"A\": \"1\"}}]}\n",
	"ortbuild.toml":     "# <note>\n[feature.python.set]\n  B = 2\n[ops_config]\n  command = [\"sh\", \"generate.sh\", \"{file}\"]\n",
	"ortbuild.lock":     "# <note>\nversion = 1\n[[dependency]]\n  name = 'd'\n  urls = ['./pinned.txt']\n  sha256 = '" + digest.Bytes([]byte(pinned)).String() + "'\n",
	"ops.txt":           "domain;1;Split\n# <note>\n",
}

func TestFilesAreReadHoweverTheyWereSaved(t *testing.T) {
	shell := testenv.Need(t, "sh")
	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, old, with) }
	}
	savings := map[string]func(string) string{
		"BOM":             func(text string) string { return "\ufeff" + text },
		"CRLF":            replace("\n", "\r\n"),
		"Latin-1":         replace("<note>", "caf\xe9"),
		"tabs":            replace("  ", "\t"),
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
		"unmarked UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
			return encoded
		},
	}
	binary := testenv.Binary(t)
	for saving, save := range savings {
		for changed := range settingsFiles {
			dir := t.TempDir()
			files := map[string]string{"pinned.txt": pinned, "generate.sh": "#!" + shell + "\nsed -n 's/^domain;1;\\([A-Za-z]*\\)$/set(OPS \\1)/p' \"$1\" >ops.cmake\n"}
			for name, text := range settingsFiles {
				files[name] = text
				if name == changed {
					files[name] = save(text)
				}
			}
			for name, text := range files {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			command := exec.Command(binary, "configure", "--preset", "p", "--python", "--locked", "--ops-config", "ops.txt")
			command.Dir, command.Env = dir, append(os.Environ(), "ORTBUILD_CACHE_DIR="+filepath.Join(dir, "store"))
			output, err := command.CombinedOutput()
			want, fails := "-- got 1 2 Split\n", false
			if saving == "UTF-16" && changed == "CMakeLists.txt" || saving == "unmarked UTF-16" { // CMake refuses the first too
				want, fails = "UTF-16", true
			}
			if (err != nil) != fails || !bytes.Contains(output, []byte(want)) {
				t.Errorf("%s with %s: %v, want %q in:\n%s", changed, saving, err, want, output)
			}
		}
	}
}

func TestBytesThatAreNoUTF8AreRemembered(t *testing.T) {
	const latin1 = "caf\xe9"
	binary, dir := testenv.Binary(t), filepath.Join(t.TempDir(), latin1)
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Skip("this file system takes only Unicode names:", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "CMakeLists.txt"), []byte("cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nmessage(\"is ${A}.\")\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	store := t.TempDir()
	run := func(args ...string) string {
		command := exec.Command(binary, args...)
		command.Dir, command.Env = dir, append(os.Environ(), "ORTBUILD_CACHE_DIR="+store)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}
	run("-S", ".", "-B", "out", "-DA="+latin1)
	if output := run("-B", "out"); strings.Contains(output, "configuring again") {
		t.Errorf("nothing changed, but:\n%s", output)
	}
	if output := run("-B", "out", "--fresh"); !strings.Contains(output, "is "+latin1+".") {
		t.Errorf("the value was not kept: %q", output)
	}
}
