package orchestrator

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator/internal/deliver/pyhook"
)

// StandIns returns the programs that this binary answers for when it is called by their names.
func StandIns() []string { return []string{"cmake", "ctest", "cpack", "ninja"} }

// Links makes this binary answer to the names of StandIns in dir, or in a folder of the store if dir is "",
// and returns the folder. It replaces no other program: another cmake or ctest is an error, and any other stays.
func (s *Session) Links(dir string) (string, error) {
	if dir == "" {
		return s.linkInStore("path", StandIns()...)
	}
	return dir, s.linkAs(dir, slices.DeleteFunc(StandIns(), func(name string) bool {
		_, err := os.Lstat(executable(dir, name))
		return err == nil && name != "cmake" && name != "ctest"
	})...)
}

// StandInEnv returns an environment in which programs find this binary for those of StandIns, and it works as the session does.
func (s *Session) StandInEnv() ([]string, error) {
	dir, err := s.Links("")
	if err != nil {
		return nil, err
	}
	modules, err := pyhook.Install(dir)
	passed := s.passedSettings()
	for name, first := range map[string]string{"PATH": dir, "PYTHONPATH": modules} {
		rest := slices.DeleteFunc(filepath.SplitList(proc.Getenv(s.settings.Env, name)), func(entry string) bool { return entry == filepath.FromSlash(first) })
		passed[name] = new(strings.Join(append([]string{filepath.FromSlash(first)}, rest...), string(os.PathListSeparator)))
	}
	passed["CMAKE_EXECUTABLE"] = new(executable(dir, "cmake")) // scikit-build-core prefers it to a wheel's
	if s.settings.Jobs > 0 {
		passed["ORTBUILD_JOBS"] = new(strconv.Itoa(s.settings.Jobs))
	}
	return request.Overlay(s.settings.Env, passed), err
}

// linkPrograms makes the programs that CMAKE_COMMAND and its kin name.
func (s *Session) linkPrograms() (string, error) { return s.linkInStore(forProjects, StandIns()...) }

// forProjects is the purpose of the links that a project's variables name, as opposed to those for PATH.
const forProjects = "all"

// MakeFor returns make if a call of ninja by the path self, on a Makefile, is one of CMAKE_MAKE_PROGRAM, and otherwise "".
// A project that is written for CMake's default generator builds its dependencies so. The ninja on a user's PATH
// never starts make, nor does one on Windows, where such a program is a copy and does not know its original.
func (s *Session) MakeFor(self, makefile string) (string, error) {
	if filepath.Base(filepath.Dir(self)) != path.Base(s.programDir("", forProjects)) {
		return "", nil
	}
	program := cmp.Or(s.OtherProgram("gmake"), s.OtherProgram("make"))
	if program == "" {
		return "", diag.Errorf(nil, "%s is for make, and there is none on PATH", makefile).WithHint("install make")
	}
	return program, nil
}

// OtherProgram returns the first program of a name on PATH that is no ortbuild, or "".
func (s *Session) OtherProgram(name string) string {
	for _, candidate := range proc.Candidates(name, s.settings.WorkDir, s.settings.Env) {
		program, err := exec.LookPath(candidate)
		if err != nil || s.isProgram(program) {
			continue
		}
		if built, err := buildinfo.ReadFile(program); err != nil || built.Main.Path != "ortbuild" {
			return program
		}
	}
	return ""
}

// linkInStore turns to the spare store if the proper one cannot be written.
func (s *Session) linkInStore(purpose string, names ...string) (string, error) {
	dir := s.programDir(s.settings.CacheDir, purpose)
	err := s.linkAs(dir, names...)
	if err == nil {
		return dir, nil
	}
	spare, spareErr := spareStore()
	if spareErr != nil {
		return dir, err
	}
	dir = s.programDir(spare, purpose)
	return dir, s.linkAs(dir, names...)
}

// programDir differs for each installed copy of ortbuild, so that copies can share a store.
func (s *Session) programDir(storeDir, purpose string) string {
	identity := s.settings.Program
	if runtime.GOOS == "windows" { // the links are copies there, and would outlive an upgrade
		identity = s.programStamp()
	}
	return path.Join(storeDir, "bin", digest.Strings(purpose, identity).String()[:12])
}

// programStamp changes when ortbuild is replaced, since another release may configure differently.
func (s *Session) programStamp() string {
	info, err := os.Stat(s.settings.Program)
	if err != nil {
		return s.settings.Program
	}
	return fmt.Sprint(s.settings.Program, " ", info.Size(), " ", info.ModTime().UnixNano())
}

func executable(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return path.Join(dir, name)
}

func (s *Session) linkAs(dir string, names ...string) error {
	for _, name := range names {
		link := executable(dir, name)
		if s.isProgram(link) {
			continue
		}
		err := os.MkdirAll(dir, 0o777)
		if err == nil {
			err = linkProgram(s.settings.Program, link)
		}
		if err != nil && !s.isProgram(link) { // another process may have been first
			return diag.Errorf(nil, "cannot make %s: %w", link, err).
				WithHint("choose a folder that you may write to and that has no %s; ORTBUILD_CACHE_DIR moves the store", name)
		}
	}
	return nil
}

func (s *Session) isProgram(link string) bool {
	self, selfErr := os.Stat(s.settings.Program)
	linked, err := os.Stat(link)
	return selfErr == nil && err == nil && (os.SameFile(self, linked) || runtime.GOOS == "windows" && self.Size() == linked.Size())
}

// linkProgram copies on Windows, where symbolic links need a privilege.
func linkProgram(program, link string) error {
	if runtime.GOOS != "windows" {
		return os.Symlink(program, link)
	}
	if err := os.Link(program, link); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	return filetree.ReplaceAs(link, content, 0o777)
}

// fallbackModules returns the Modules folder of an installed CMake, or "".
func fallbackModules(w *world) string {
	if dir, ok := w.LookupEnv("ORTBUILD_CMAKE_MODULES"); ok {
		return filepath.ToSlash(dir)
	}
	for _, program := range proc.Candidates("cmake", w.WorkDir(), w.Environ()) {
		if _, exists := w.Stat(filepath.ToSlash(program)); !exists {
			continue
		}
		prefix := path.Dir(path.Dir(w.RealPath(filepath.ToSlash(program))))
		if found := w.Glob(interp.Glob{Pattern: prefix + "/share/cmake*/Modules/CMake.cmake"}); len(found) > 0 {
			return path.Dir(found[len(found)-1])
		}
	}
	return ""
}
