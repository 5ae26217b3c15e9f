package host

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/test/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// plant writes files, given as name and content in turn, below root and returns root.
func plant(t testing.TB, root string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name := filepath.Join(root, pairs[i])
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, []byte(pairs[i+1]), 0o644))
	}
	return filepath.ToSlash(root)
}

// project returns a host whose build folder lies in its source folder, and the warnings that it gives.
func project(t testing.TB, root string, dry bool) (*Host, *[]string) {
	var warnings []string
	return New(t.Context(), Options{
		Env: os.Environ(), SourceDir: root, BuildDir: root + "/out", WorkDir: root, Dry: dry,
		Events: func(e event.Event) {
			if warning, ok := e.(event.Diagnostic); ok {
				warnings = append(warnings, warning.Error())
			}
		},
	}), &warnings
}

// view describes all that a host shows below root.
func view(h *Host, root string) map[string]string {
	seen := map[string]string{}
	for _, name := range h.Glob(interp.Glob{Pattern: root + "/*", Recurse: true, Directories: true}) {
		info, _ := h.Lstat(name)
		content, _ := h.ReadFile(name)
		target, _ := h.Readlink(name)
		seen[name[len(root):]] = fmt.Sprintf("%v %v %q %s", info.Mode.Type(), info.Mode&0o100, content, target)
	}
	return seen
}

func TestHeldWritesAgreeWithTheDisk(t *testing.T) {
	names := []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/a/b", "c", "c/a"}
	files := []string{"a/a/a", "1", "a/b", "2", "c", "3"}
	for seed := range uint64(48) {
		root := filepath.ToSlash(t.TempDir())
		plain, _ := project(t, root, false)
		plainDir, heldDir := plant(t, root+"/plain", files...), root+"/out/_deps/x-src"
		held, _ := project(t, root, seed%2 == 0)
		tree := plant(t, root+"/store", files...)
		before := view(plain, tree)
		must(t, held.Mount(heldDir, tree, "v1"))
		random := rand.New(rand.NewPCG(seed, 0))
		var steps []string
		for step := range 12 {
			name, other, text := "/"+names[random.IntN(len(names))], "/"+names[random.IntN(len(names))], []byte{byte('A' + step)}
			choice := random.IntN(8)
			apply := func(h *Host, dir string) error {
				switch choice {
				case 0, 1:
					return h.WriteFile(dir+name, text, 0)
				case 2:
					return h.AppendFile(dir+name, text)
				case 3:
					return h.RemoveAll(dir + name)
				case 4:
					return h.MkdirAll(dir + name)
				case 5:
					return h.Chmod(dir+name, 0o755)
				case 6:
					if info, _ := h.Stat(dir + name); !info.Mode.IsRegular() || isHeldFolder(h, dir+other) {
						return nil
					}
					return h.Rename(dir+name, dir+other)
				}
				return h.Symlink("c", dir+"/link")
			}
			steps = append(steps, fmt.Sprint(choice, " ", name, " ", other))
			want, got := apply(plain, plainDir), apply(held, heldDir)
			if (want == nil) != (got == nil) || !maps.Equal(view(plain, plainDir), view(held, heldDir)) {
				t.Fatalf("seed %d after %q:\ndisk %v %v\nheld %v %v", seed, steps, want, view(plain, plainDir), got, view(held, heldDir))
			}
		}
		must(t, held.Materialize())
		if got, want := view(plain, heldDir), view(plain, plainDir); !maps.Equal(got, want) {
			t.Fatalf("seed %d after %q: the copy is %v, want %v", seed, steps, got, want)
		}
		if !maps.Equal(view(plain, tree), before) {
			t.Fatalf("seed %d changed the store", seed)
		}
	}
}

func isHeldFolder(h *Host, name string) bool {
	info, _ := h.Stat(name)
	return info.Mode.IsDir()
}

func TestCopiesAreKeptReplacedOrSaved(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	dest := root + "/out/_deps/x-src"
	mount := func(version string) (content string, warnings []string) {
		t.Helper()
		h, said := project(t, root, false)
		must(t, h.Mount(dest, plant(t, root+"/"+version, "f", version), version))
		must(t, h.WriteFile(dest+"/generated", []byte(version), 0))
		must(t, h.Materialize())
		data, err := os.ReadFile(dest + "/f")
		must(t, err)
		return string(data), *said
	}
	mount("v1")
	if content, warnings := mount("v2"); content != "v2" || len(warnings) > 0 {
		t.Fatalf("an untouched copy gave %q and %q", content, warnings)
	}
	plant(t, dest, "f", "my edit")
	if content, _ := mount("v2"); content != "my edit" {
		t.Fatalf("a copy of the same identity now holds %q", content)
	}
	if stored, _ := os.ReadFile(root + "/v2/f"); string(stored) != "v2" {
		t.Fatalf("the edit reached the store: %q", stored)
	}
	content, warnings := mount("v3")
	saved, _ := os.ReadFile(dest + ".saved/f")
	if content != "v3" || string(saved) != "my edit" || len(warnings) != 1 || !strings.Contains(warnings[0], "added: f\n") {
		t.Fatalf("replacing an edited copy gave %q, saved %q, and said %q", content, saved, warnings)
	}

	// As after a kill between the identity file and the last rename.
	must(t, os.Rename(dest, root+"/out/_deps/.ortbuild/x-src"+partialFolder))
	plant(t, root, "out/_deps/.ortbuild/x-src.partial/f", "torn")
	if content, _ := mount("v3"); content != "v3" {
		t.Fatalf("a partial copy was trusted: %q", content)
	}
}

func TestDryRunCopiesOnlyForAProcess(t *testing.T) {
	testenv.Need(t, "cat")
	root := filepath.ToSlash(t.TempDir())
	h, _ := project(t, root, true)
	for _, name := range []string{"x", "y"} {
		must(t, h.Mount(root+"/out/_deps/"+name, plant(t, root+"/store/"+name, "f", name), name))
	}
	must(t, h.AppendFile(root+"/out/_deps/x/f", []byte("+")))
	must(t, h.WriteFile(root+"/version.h", []byte("1"), 0))
	if entries, _ := os.ReadDir(root); len(entries) != 1 {
		t.Fatalf("a dry run wrote %v", entries)
	}
	var output strings.Builder
	_, err := h.Run([]proc.Spec{{Args: []string{"cat", root + "/out/_deps/x/f"}, Stdout: &output}}, 0)
	must(t, err)
	_, wroteSource := diskMode(root+"/version.h", true)
	if output.String() != "x+" || isFolder(root+"/out/_deps/y") || wroteSource {
		t.Fatalf("the process read %q; other mount copied: %v; source written: %v", &output, isFolder(root+"/out/_deps/y"), wroteSource)
	}
}

func TestIdenticalWriteLeavesTheFile(t *testing.T) {
	root := plant(t, t.TempDir(), "f", "same")
	old := time.Unix(1e9, 0)
	must(t, os.Chtimes(root+"/f", old, old))
	h, _ := project(t, root, false)
	h.Files.BeforeSourceChange = func() { t.Error("told of a change") }
	must(t, h.WriteFile(root+"/f", []byte("same"), 0))
	if when, _ := h.ModTime(root + "/f"); !when.Equal(old) {
		t.Errorf("the file now dates from %v", when)
	}
}

func TestConfigurationsDoNotTearASharedFile(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	var writers sync.WaitGroup
	for _, letter := range []string{"a", "b", "c", "d"} {
		h, _ := project(t, root, false)
		writers.Go(func() {
			piece := []byte(strings.Repeat(letter, 5000))
			for range 30 {
				failures := []error{h.WriteFile(root+"/f", piece, 0), h.AppendFile(root+"/f", piece)}
				seen, _ := os.ReadFile(root + "/f")
				if failures[0] != nil || failures[1] != nil || len(seen) != 5000 && len(seen) != 10000 || len(slices.Compact(seen)) != 1 {
					t.Errorf("saw a torn file of %d bytes; errors %v", len(seen), failures)
					return
				}
			}
		})
	}
	writers.Wait()
}

func TestWriteFollowsALink(t *testing.T) {
	root := plant(t, t.TempDir(), "real", "old")
	h, _ := project(t, root, false)
	must(t, h.Symlink("real", root+"/link"))
	must(t, h.WriteFile(root+"/link", []byte("new"), 0))
	content, _ := os.ReadFile(root + "/real")
	if info, _ := h.Lstat(root + "/link"); string(content) != "new" || info.Mode&fs.ModeSymlink == 0 {
		t.Errorf("the target holds %q and the link is %v", content, info.Mode)
	}
}
