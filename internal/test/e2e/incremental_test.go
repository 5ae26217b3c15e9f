//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/internal/test/testenv"
)

var (
	incrementalRounds = flag.Int("incremental.rounds", 15, "rounds of TestIncrementalEqualsClean")
	incrementalBlind  = flag.Bool("incremental.blind", false, "run it where commands are not observed too, and so see it fail")
	incrementalSeed   = flag.Uint64("incremental.seed", 1, "its first seed; each 50 rounds take the next")
)

// TestIncrementalEqualsClean holds the one invariant of a build: after any
// change and any fault it gives, byte for byte, what a build into an empty
// folder with an empty store gives.
func TestIncrementalEqualsClean(t *testing.T) {
	t.Parallel()
	t.Run("commands", func(t *testing.T) { runRounds(t, *incrementalRounds, (*subject).startCommands) })
	t.Run("modules", func(t *testing.T) { runRounds(t, *incrementalRounds/3, (*subject).startModules) })
}

// runRounds treats the project that start writes.
func runRounds(t *testing.T, rounds int, start func(*subject)) {
	t.Parallel()
	if err := observe.Available(); err != nil && !*incrementalBlind {
		testenv.Missing(t, "to observe commands, but "+err.Error())
	}
	const roundsPerSeed = 50
	binary := testenv.Binary(t)
	for done, seed := 0, *incrementalSeed; done < rounds; done, seed = done+roundsPerSeed, seed+1 {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			s := newSubject(t, binary, seed)
			start(s)
			s.build(s.store)
			for round := range min(roundsPerSeed, rounds-done) {
				s.round(round)
			}
		})
	}
}

const subjectLists = `cmake_minimum_required(VERSION 3.20)
project(subject C)
option(SHARED "" OFF)
option(GENERATE "" ON)
file(READ version.txt version)
configure_file(version.h.in version.h)
include_directories(first ${CMAKE_BINARY_DIR} middle last)
file(GLOB sources src/*.c)
if(GENERATE)
  add_custom_command(OUTPUT b.h DEPENDS b.h.in COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/b.h.in b.h)
  list(APPEND sources b.h)
endif()
if(SHARED)
  add_library(part SHARED ${sources})
else()
  add_library(part STATIC ${sources})
endif()
add_executable(app main.c)
target_link_libraries(app part)
add_custom_command(OUTPUT answer.h COMMAND app answer.h)
add_custom_target(answer ALL DEPENDS answer.h)
include(undeclared.cmake)
`

// subject is a small project under random treatment.
type subject struct {
	*testing.T
	*rand.Rand
	binary, src, out, store string
	defines                 map[string]string
	env                     []string
	story                   []string
	lostState               bool // in this round
	change                  func()
	// damaged holds what this round has left in files, which are then somebody's work to ortbuild.
	damaged map[string]digest.Digest
}

func newSubject(t *testing.T, binary string, seed uint64) *subject {
	s := &subject{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), binary: binary, src: t.TempDir(), store: t.TempDir(), defines: map[string]string{}}
	s.out = filepath.Join(s.src, "out")
	if seed%2 == 0 {
		s.out = filepath.Join(t.TempDir(), "out")
	}
	return s
}

func (s *subject) startCommands() {
	s.change = s.changeCommands
	s.write("CMakeLists.txt", subjectLists)
	s.write("version.txt", "1")
	s.write("version.h.in", "#define VERSION @version@\n")
	s.write("main.c", `#include <stdio.h>
#include "a.h"
#include <version.h>
int one(void);
int main(int count, char **args) { return fprintf(fopen(args[1], "w"), "%d", one() + A + VERSION) < 0; }
`)
	for _, name := range []string{"last/a.h", "last/b.h", "last/sub/c.h", "b.h.in"} {
		s.writeHeader(name)
	}
	s.writeSource("one")
	s.writeSource("two")
	s.addUndeclared()
}

func (s *subject) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("%v\nafter:\n%s", err, strings.Join(s.story, "\n"))
	}
}

func (s *subject) tell(format string, args ...any) {
	s.story = append(s.story, "  "+fmt.Sprintf(format, args...))
}

func (s *subject) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

// write gives a file new content, and a time that may be the old one, long past or in the future.
func (s *subject) write(name, text string) {
	file := filepath.Join(s.src, name)
	when := [...]time.Time{{}, time.Unix(1e9, 0), time.Now().Add(24 * time.Hour), {}}[s.IntN(4)]
	if keep, info := s.IntN(2) == 0, fileInfo(file); keep && info != nil {
		when = info.ModTime()
	}
	s.check(os.MkdirAll(filepath.Dir(file), 0o777))
	s.check(os.WriteFile(file, []byte(text), 0o666))
	s.check(os.Chtimes(file, time.Time{}, when))
	s.tell("write %s %q dated %v", name, text, when)
}

func fileInfo(path string) fs.FileInfo {
	info, _ := os.Lstat(path)
	return info
}

// Contents come from few values of one length, so that sizes stay and the store has hits.
func (s *subject) writeHeader(name string) {
	macro := strings.ToUpper(filepath.Base(name)[:1])
	s.write(name, fmt.Sprintf("#undef %s\n#define %[1]s %d\n", macro, s.IntN(4)))
}

func (s *subject) writeSource(name string) {
	s.write("src/"+name+".c", fmt.Sprintf(`#include %s
#include <b.h>
#define HEADER <sub/c.h>
#include %s
#if __has_include(<optional.h>)
#define O 5
#else
#define O 0
#endif
int %s(void) { return A + 10*B + 100*C + 1000*O + 10000*%d; }
`, s.pick(`"a.h"`, `<a.h>`), s.pick("HEADER   ", `"sub/c.h"`), name, s.IntN(3)))
}

// toggle removes a file, or calls create if there is none.
func (s *subject) toggle(name string, create func()) {
	if os.Remove(filepath.Join(s.src, name)) == nil {
		s.tell("remove %s", name)
	} else {
		create()
	}
}

func (s *subject) changeCommands() {
	if s.IntN(2) == 0 {
		s.changeUndeclared()
		return
	}
	switch s.IntN(10) {
	case 0:
		s.writeSource(s.pick("one", "two"))
	case 1:
		s.writeHeader(s.pick("last/a.h", "last/b.h", "last/sub/c.h", "b.h.in"))
	case 2, 3, 4:
		name := s.pick("first/", "middle/", "src/") + s.pick("a.h", "a.h", "b.h", "sub/c.h", "optional.h")
		s.toggle(name, func() { s.writeHeader(name) })
	case 5:
		s.toggle("src/three.c", func() { s.writeSource("three") })
	case 6:
		s.write("version.txt", s.pick("1", "2", "3"))
	case 7:
		s.write("CMakeLists.txt", subjectLists+s.pick("", "target_compile_options(part PRIVATE -O1)\n", "target_include_directories(app BEFORE PRIVATE src)\n"))
	default:
		name, value, _ := strings.Cut(s.pick("SHARED=ON", "GENERATE=OFF", "CMAKE_BUILD_TYPE=Debug", "CMAKE_C_FLAGS=-O2"), "=")
		s.toggleDefine(name, value)
	}
}

func (s *subject) toggleDefine(name, value string) {
	if s.defines[name] == "" {
		s.defines[name] = value
	} else {
		delete(s.defines, name)
	}
	s.tell("flags %v", s.defines)
}

func (s *subject) fault() {
	switch s.IntN(8) {
	case 0:
		s.during(func(p *os.Process) { _ = p.Kill() }, "kill")
	case 1:
		s.during(func(p *os.Process) { _ = p.Signal(syscall.SIGINT) }, "interrupt")
	case 2:
		s.during(func(*os.Process) { s.change() }, "change")
	case 3:
		s.damage(s.filesIn(filepath.Join(s.out, ".ortbuild"), nil), 2)
		s.lostState = true
	case 4:
		s.damage(s.filesIn(filepath.Join(s.store, "v1"), nil), 20)
		s.damage(s.filesIn(s.out, isProduct), 2)
	case 5:
		s.damage(s.filesIn(s.out, isProduct), 1)
	}
}

// during does something at a random moment of a build, whose outcome does not count.
func (s *subject) during(act func(*os.Process), what string) {
	command, delay := s.command(s.store), time.Duration(s.IntN(120))*time.Millisecond
	s.tell("%s %v into a build", what, delay)
	s.check(command.Start())
	time.Sleep(delay)
	act(command.Process)
	_ = command.Wait()
}

func (s *subject) damage(files []string, count int) {
	// Its own generator keeps the rest of a seed's story the same, whatever files a kill has left.
	random := rand.New(rand.NewPCG(s.Uint64(), 0))
	files = slices.DeleteFunc(files, func(file string) bool { return strings.Contains(file, "/_deps/") }) // a change there is an edit, and stays
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	for _, file := range files[:min(count, len(files))] {
		data, err := os.ReadFile(file)
		s.check(err)
		how := random.IntN(3)
		if strings.Contains(file, undeclaredFolder) {
			how = 0 // what is changed there is no longer ortbuild's to remove
		}
		switch {
		case how == 0 || len(data) == 0:
			s.check(os.Remove(file))
		case how == 1:
			s.check(os.Truncate(file, int64(random.IntN(len(data)))))
		default:
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			s.check(os.WriteFile(file, data, 0o666))
		}
		s.damaged[file], _, _ = digest.File(file) // zero for one that is gone
		s.tell("%s %s", [...]string{"delete", "truncate", "flip a bit of"}[how], file)
	}
}

// isSetAside recognises a copy that was kept because it might have held an edit.
func isSetAside(path string) bool {
	return strings.Contains(path, ".saved") || strings.Contains(path, "/.ortbuild/")
}

func isProduct(name string) bool {
	return name == "app" || slices.Contains([]string{".o", ".a", ".so", ".dylib", ".h", ".mod", ".smod", ".pcm"}, filepath.Ext(name))
}

func (s *subject) filesIn(dir string, wanted func(name string) bool) (files []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (wanted == nil || wanted(entry.Name())) {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func (s *subject) command(store string) *exec.Cmd {
	command := exec.Command(s.binary, "-S", s.src, "-B", s.out)
	for _, name := range slices.Sorted(maps.Keys(s.defines)) {
		command.Args = append(command.Args, "-D"+name+"="+s.defines[name])
	}
	command.Env = slices.Concat(os.Environ(), s.env, []string{"ORTBUILD_CACHE_DIR=" + store, "ZERO_AR_DATE=1"})
	return command
}

func (s *subject) run(store string) string {
	output, err := s.command(store).CombinedOutput()
	if err != nil {
		s.check(fmt.Errorf("%w\n%s", err, output))
	}
	return string(output)
}

func (s *subject) build(store string) map[string]digest.Digest {
	if output := s.run(store); store == s.store {
		s.tell("the build says:\n%s", output)
	}
	return s.products()
}

func (s *subject) products() map[string]digest.Digest {
	products := map[string]digest.Digest{}
	for _, file := range slices.DeleteFunc(s.filesIn(s.out, isProduct), isSetAside) {
		sum, _, err := digest.File(file)
		s.check(err)
		products[file] = sum
	}
	return products
}

func (s *subject) round(number int) {
	s.story, s.damaged = append(s.story, fmt.Sprint("round ", number)), map[string]digest.Digest{}
	for range 1 + s.IntN(2) {
		s.change()
	}
	s.fault()
	incremental := s.build(s.store)
	if again := s.run(s.store); !strings.Contains(again, "Nothing to do") || strings.Contains(again, "configuring again") || !maps.Equal(s.products(), incremental) {
		s.check(fmt.Errorf("a second build did something:\n%s", again))
	}

	// The clean build takes the same path, since programs embed it.
	s.check(os.Rename(s.out, s.out+".kept"))
	emptyStore := s.TempDir()
	clean := s.build(emptyStore)
	s.check(os.RemoveAll(emptyStore))

	if len(clean) < 12 {
		s.check(fmt.Errorf("the clean build made only %v", clean))
	}
	for file := range maps.Keys(mapsUnion(clean, incremental)) {
		// Only the state tells what commands wrote without declaring it, and what has left the project.
		unknowable := s.lostState && (strings.Contains(file, undeclaredFolder) || clean[file] == digest.Digest{})
		switch {
		case incremental[file] == clean[file] || unknowable:
		case clean[file] == digest.Digest{} && incremental[file] == s.damaged[file]:
			// An altered output that has left the project is the user's to remove.
			s.check(os.Remove(s.out + ".kept" + strings.TrimPrefix(file, s.out)))
		default:
			s.check(fmt.Errorf("%s is not what a clean build makes", file))
		}
	}
	if s.lostState {
		s.check(os.RemoveAll(s.out + ".kept"))
		s.run(s.store)
	} else {
		s.check(os.RemoveAll(s.out))
		s.check(os.Rename(s.out+".kept", s.out))
	}
	s.story, s.lostState = s.story[max(0, len(s.story)-12):], false
}

func mapsUnion(a, b map[string]digest.Digest) map[string]digest.Digest {
	union := maps.Clone(a)
	maps.Copy(union, b)
	return union
}
