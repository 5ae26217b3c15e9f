package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/presets"
	"ortbuild/orchestrator"
)

const cmakeUsage = `ortbuild, answering to CMake's command line:

  cmake [-S SOURCE] [-B BUILD] [-D NAME=VALUE]... [-U GLOB] [-C FILE] [--preset NAME] [--fresh] [FOLDER]
        [-G GENERATOR] [-L[A][H]] [-N] [--trace] [--trace-expand] [--trace-format=json-v1] [--trace-source=FILE] [--trace-redirect=FILE]
        [--debug-find] [--debug-find-pkg=NAME,...] [--debug-find-var=NAME,...] [--graphviz=FILE] [-Werror=dev]
  cmake --build BUILD [--target NAME...] [--config NAME] [-j N] [--clean-first] [-v]
  cmake --install BUILD [--prefix DIR] [--config NAME] [--component NAME] [--strip]
  cmake --workflow --preset NAME [--fresh]
  cmake --list-presets[=KIND]
  cmake [-D NAME=VALUE]... -P SCRIPT [ARGS]
  cmake -E COMMAND [ARGS]
  cmake --version
`

// runCMake answers to CMake's command line.
func (a *app) runCMake(args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	switch args[0] {
	case "--version", "-version", "/V":
		_, err := fmt.Fprintf(a.stdout, "cmake version %s\n\nThis is ortbuild %s in CMake's place.\n", interp.Version, version())
		return err
	case "--help", "-help", "-h", "-H", "/?":
		_, err := fmt.Fprint(a.stdout, cmakeUsage)
		return err
	case "-E":
		return a.runCMakeTool(args[1:])
	case "--install":
		return a.runCMakeInstall(args[1:])
	case "--workflow":
		return runCMakeWorkflow(a, args[1:])
	case "--build":
		return a.runCMakeBuild(args[1:])
	}
	line, err := a.parseCMakeLine(args)
	if err != nil {
		return err
	}
	return a.withPlainSession(nil, func(session *orchestrator.Session) error {
		session.DebugFind(line.debugFind)
		return line.trace.around(session, a.stderr, func() error { return a.runCMakeLine(session, line, args) })
	})
}

func (a *app) runCMakeLine(session *orchestrator.Session, line *cmakeLine, args []string) error {
	switch {
	case line.script != "":
		return session.RunScript(a.ctx, line.script, line.config.Defines, args)
	case line.listPresets != "":
		return listPresets(a, line.config.SourceDir, line.listPresets)
	case line.viewOnly:
		return listValues(a.stdout, line.config.BuildDir, line.listing)
	case line.regenerate:
		folder, err := session.Reopen(a.ctx, line.config.BuildDir)
		if err == nil {
			folder.Close()
		}
		return err
	}
	return a.inFolder(session, line.config, func(folder *orchestrator.Folder) error {
		fmt.Fprintf(a.stdout, "-- Configuring done\n-- Generating done\n-- Build files have been written to: %s\n", folder.Dir())
		return listValues(a.stdout, folder.Dir(), line.listing)
	})
}

// listValues answers a flag such as -LAH, or for "" does nothing.
func listValues(out io.Writer, buildDir, flag string) error {
	if flag == "" {
		return nil
	}
	cache, err := orchestrator.ReadCache(buildDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fmt.Fprintln(out, "-- Cache values")
	for _, name := range cache.Names() {
		entry := cache[name]
		switch {
		case slices.Contains([]string{"INTERNAL", "STATIC", "UNINITIALIZED"}, entry.Type):
		case entry.Props.Bool("ADVANCED") && !strings.Contains(flag, "A"):
		case strings.Contains(flag, "H"):
			fmt.Fprintf(out, "// %s\n%s:%s=%s\n\n", entry.Help, name, entry.Type, entry.Value)
		default:
			fmt.Fprintf(out, "%s:%s=%s\n", name, entry.Type, entry.Value)
		}
	}
	return nil
}

// cmakeLine is a command line that configures a project or runs a script.
type cmakeLine struct {
	config      request.Configuration
	script      string
	listPresets string // their kind
	listing     string // -L and its kin
	viewOnly    bool
	regenerate  bool // configure only if something has changed
	trace       traceOptions
	debugFind   interp.DebugFind
	warnings    []string // of request.WarningFlags
}

func (line *cmakeLine) define(name, entryType, text string) {
	line.config.Defines = append(line.config.Defines, request.Define{Name: name, Type: entryType, Value: text})
}

func (a *app) parseCMakeLine(args []string) (*cmakeLine, error) {
	line := &cmakeLine{config: request.Configuration{CMake: &request.CMakeMode{Rerun: true}}}
	var folders []string
	overruled := 0 // how many of them stand before -S
	for words := (&wordReader{rest: args}); words.more(); {
		var err error
		switch {
		case words.option("-P"):
			line.script = a.absolute(words.value)
		case line.script != "" && words.flag("--"):
			words.rest = nil
		case words.option("-D"):
			var define request.Define
			define, err = request.ParseDefine(words.value)
			line.config.Defines = append(line.config.Defines, define)
		case words.option("-S", "-H"):
			line.config.SourceDir, overruled = a.absolute(words.value), len(folders)
		case a.readCMakeOption(words, line), line.trace.read(words):
		case line.script != "": // the script's own arguments
			words.next()
		case strings.HasPrefix(words.rest[0], "-"):
			err = request.Usagef("ortbuild's cmake does not know %s; `cmake --help` lists what it takes", words.rest[0])
		default:
			folders = append(folders, a.absolute(words.next()))
		}
		if err = cmp.Or(words.err, err); err != nil {
			return nil, err
		}
	}
	line.config.Defines = append(line.config.Defines, request.WarningDefines(line.warnings)...)
	for i, folder := range folders {
		a.placeCMakeFolder(&line.config, folder, i < overruled)
	}
	if line.config.BuildDir == "" && line.config.Preset == "" {
		line.config.BuildDir = a.absolute(".")
	}
	return line, nil
}

// readCMakeOption consumes the next word if it is one of the remaining options.
func (a *app) readCMakeOption(words *wordReader, line *cmakeLine) bool {
	config := &line.config
	switch {
	case words.option("-B"):
		config.BuildDir = a.absolute(words.value)
	case words.option("-C"):
		config.CMake.CacheScripts = append(config.CMake.CacheScripts, a.absolute(words.value))
	case words.option("-U"):
		config.CMake.Undefine = append(config.CMake.Undefine, words.value)
		config.Defines = slices.DeleteFunc(config.Defines, func(earlier request.Define) bool {
			matches, _ := path.Match(words.value, earlier.Name) // a malformed pattern matches nothing
			return matches
		})
	case words.option("-A"):
		line.define("CMAKE_GENERATOR_PLATFORM", "INTERNAL", words.value)
	case words.option("-T"):
		line.define("CMAKE_GENERATOR_TOOLSET", "INTERNAL", words.value)
	case words.option("-G"):
		line.define("CMAKE_GENERATOR", "INTERNAL", words.value)
		if !strings.Contains(words.value, "Ninja") && !orchestrator.UsesMake(words.value) {
			a.console.Show(event.Message{Level: event.Info, Text: fmt.Sprintf(
				"no files are written for %q; build with `cmake --build`", words.value)})
		}
	case words.option("--graphviz"):
		config.CMake.Graphviz = a.absolute(words.value)
	case words.flag("--debug-find"):
		line.debugFind.All = true
	case words.option("--debug-find-pkg"):
		line.debugFind.Packages = strings.Split(words.value, ",")
	case words.option("--debug-find-var"):
		line.debugFind.Variables = strings.Split(words.value, ",")
	case words.option("--preset"):
		config.Preset = words.value
	case words.option("--toolchain"):
		line.define("CMAKE_TOOLCHAIN_FILE", "FILEPATH", words.value)
	case words.option("--install-prefix"):
		line.define("CMAKE_INSTALL_PREFIX", "PATH", a.absolute(words.value))
	case words.option("--log-level", "--loglevel"):
		line.define("CMAKE_MESSAGE_LOG_LEVEL", "INTERNAL", strings.ToUpper(words.value))
	case words.flag("--fresh"):
		config.Fresh = true
	case slices.Contains([]string{"-L", "-LA", "-LH", "-LAH"}, words.rest[0]):
		line.listing = words.next()
	case words.flag("-N"):
		line.viewOnly = true
	case words.flag("--regenerate-during-build"):
		line.regenerate = true
	case strings.HasPrefix(words.rest[0], "--list-presets="):
		_, line.listPresets, _ = strings.Cut(words.next(), "=")
	case words.flag("--list-presets"):
		line.listPresets = "configure"
		if len(words.rest) > 0 && (words.rest[0] == "all" || slices.Contains(presets.Kinds(), words.rest[0])) {
			line.listPresets = words.next()
		}
	case words.flag("--compile-no-warning-as-error"):
		config.CMake.TolerateWarnings = true
	case slices.Contains(request.WarningFlags(), words.rest[0]):
		line.warnings = append(line.warnings, words.next())
	case words.flag("--log-context"):
		line.define("CMAKE_MESSAGE_CONTEXT_SHOW", "INTERNAL", "ON")
	case words.flag("--no-warn-unused-cli", "--warn-uninitialized", "--warn-unused-vars", "--check-system-vars"):
	default:
		return false
	}
	return true
}

// placeCMakeFolder gives a bare argument its meaning: an existing build folder, the sources, or whichever is still missing.
// One that can be neither, such as the rest of a list that was not quoted, is passed over.
func (a *app) placeCMakeFolder(config *request.Configuration, folder string, overruled bool) {
	if name := path.Base(folder); name == "CMakeLists.txt" || name == "CMakeCache.txt" {
		folder = path.Dir(folder)
	}
	has := func(name string) bool {
		_, err := os.Stat(path.Join(folder, name))
		return err == nil
	}
	switch {
	case folder == "":
	case config.BuildDir == "" && has("CMakeCache.txt"):
		config.BuildDir = folder
	case config.SourceDir == "" || has("CMakeLists.txt") && !overruled:
		config.SourceDir = folder
	case config.BuildDir == "" && !has("CMakeLists.txt"):
		config.BuildDir = folder
	default:
		a.console.Show(event.Message{Level: event.Info, Text: fmt.Sprintf("the extra path %s is ignored", folder)})
	}
}
