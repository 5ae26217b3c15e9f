package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/orchestrator"
)

// runNinja answers for Ninja. What it cannot answer, such as a build in a folder of Meson's, goes to a real one on PATH.
// self is the path by which it was called.
func (a *app) runNinja(self string, args []string) error {
	if slices.Contains(args, "--version") {
		_, err := fmt.Fprintln(a.stdout, "1.11.1.ortbuild")
		return err
	}
	var (
		makeProgram string
		err         error
	)
	if makefile := makefileOf(a.workDir, args); makefile != "" {
		err = a.withPlainSession(nil, func(session *orchestrator.Session) (err error) {
			makeProgram, err = session.MakeFor(self, makefile)
			return err
		})
	}
	if err != nil {
		return err
	}
	if makeProgram != "" {
		return handOver(a.workDir, append([]string{makeProgram}, args...), os.Environ())
	}
	build := &nativeBuild{dir: a.absolute(".")}
	refusal := a.readNinja(build, args)
	if refusal == nil && orchestrator.IsBuildFolder(build.dir) {
		return a.runNativeBuild(build, nil)
	}
	var other string
	err = a.withPlainSession(nil, func(session *orchestrator.Session) error {
		other = session.OtherProgram("ninja")
		return nil
	})
	switch {
	case err != nil:
		return err
	case other != "":
		return handOver(a.workDir, append([]string{other}, args...), os.Environ())
	case refusal != nil:
		return refusal
	}
	return a.runNativeBuild(build, nil)
}

// makefileOf returns the Makefile that a build tool's arguments are meant for, or "" if ortbuild or Ninja could serve them.
func makefileOf(dir string, args []string) string {
	named := ""
	for words := (&wordReader{rest: args}); words.more(); {
		switch {
		case words.option("-C", "--directory"):
			dir = within(dir, words.value)
		case words.option("-f", "--file", "--makefile"):
			named = words.value
		default:
			words.next()
		}
	}
	if named != "" {
		if !isMakefileName(filepath.Base(named)) {
			return ""
		}
		return within(dir, named)
	}
	isThere := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	defaults := []string{"GNUmakefile", "makefile", "Makefile"}
	found := slices.IndexFunc(defaults, isThere)
	if found < 0 || isThere("build.ninja") || orchestrator.IsBuildFolder(dir) {
		return ""
	}
	return filepath.Join(dir, defaults[found])
}

// isMakefileName goes by custom, since both tools take a file of any name: Makefile.linux, rules.mk, unix.mak.
func isMakefileName(name string) bool {
	extension := filepath.Ext(name)
	return extension == ".mk" || extension == ".mak" || extension != ".ninja" && strings.Contains(strings.ToLower(name), "makefile")
}
