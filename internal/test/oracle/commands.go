package oracle

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/base/shell"
)

// command is a program's arguments and the folder it runs in.
type command struct {
	dir   string
	words []string
}

// shellCommands returns the commands of a line that joins them with &&.
func shellCommands(line, dir string) []command {
	var commands []command
	for words := shell.POSIX.Words(line); len(words) > 0; {
		end := slices.Index(words, "&&")
		if end < 0 {
			end = len(words)
		}
		if end == 2 && words[0] == "cd" {
			dir = command{dir: dir}.absolute(words[1])
		} else if end > 0 {
			commands = append(commands, command{dir, words[:end]})
		}
		words = words[min(end+1, len(words)):]
	}
	return commands
}

func (c command) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(c.dir, name)
}

// isBookkeeping reports whether a flag serves the build tool and not the product:
// dependency files, colour, reproducible paths, and the run paths of the build tree.
func isBookkeeping(flag string) bool {
	flag = strings.TrimLeft(strings.TrimPrefix(flag, "-Xcompiler"), "=,")
	return slices.Contains([]string{"-c", "-MD", "-MMD", "--keep", "--objdir-as-tempdir", "--nocompress-debug-sections"}, flag) ||
		slices.ContainsFunc([]string{
			"-fdiagnostics-color", "-fcolor-diagnostics", "-ffile-prefix-map", "-fdebug-prefix-map", "-fmacro-prefix-map",
			"-ffile-compilation-dir", "-fdebug-compilation-dir", "-frandom-seed", "--frandom-seed",
			"-Wl,--dependency-file", "-Wl,-rpath,", "-Wl,-rpath-link,",
		}, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
}

// operands returns the output and the other arguments, with paths absolute and without bookkeeping.
func (c command) operands() (output string, rest []string) {
	pathFlags := []string{"-I", "-L", "-isystem", "-include", "-ccbin", "-Wl,--out-implib,"}
	for i := 1; i < len(c.words); i++ {
		word := c.words[i]
		next := func() string { i++; return c.words[min(i, len(c.words)-1)] }
		flag := slices.IndexFunc(pathFlags, func(flag string) bool { return strings.HasPrefix(word, flag) })
		switch {
		case word == "-o":
			output = c.absolute(next())
		case word == "-MT" || word == "-MF" || word == "-MQ" || word == "--keep-dir":
			next()
		case (word == "-Xcompiler" || word == "-Xassembler") && i+1 < len(c.words) && isBookkeeping(c.words[i+1]), isBookkeeping(word):
		case flag >= 0 && word == pathFlags[flag]:
			rest = append(rest, word+c.absolute(next()))
		case flag >= 0:
			rest = append(rest, pathFlags[flag]+c.absolute(strings.TrimPrefix(word[len(pathFlags[flag]):], "=")))
		case !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && strings.ContainsAny(word, "./"):
			rest = append(rest, c.absolute(word))
		default:
			rest = append(rest, word)
		}
	}
	return output, rest
}

// separate divides words into those that match, sorted because their order has no effect, and the others.
func separate(words []string, matches func(string) bool) (matching, others []string) {
	for _, word := range words {
		if matches(word) {
			matching = append(matching, word)
		} else {
			others = append(others, word)
		}
	}
	slices.Sort(matching)
	return matching, others
}

// addCustom records a command of the project's own, with the folder that it runs in.
func (c command) addCustom(facts Facts) {
	tool := path.Base(c.words[0])
	// These are parts of a compile or a link, or stand for no command at all. Resource compilers are not compared.
	if toolSteps.MatchString(tool) || tool == "cmake" && cmakeSteps.MatchString(strings.Join(c.words[1:], " ")) {
		return
	}
	words := slices.Clone(c.words)
	for i, word := range words {
		words[i] = withoutToolFolder(strings.ReplaceAll(word, ".dir/./", ".dir/")) // CMake's spelling of an object's path
	}
	facts.add("run "+tool+" in "+c.dir, words...)
}

var (
	toolSteps  = regexp.MustCompile(`^(:|true|(.*-|em)?ranlib(-[0-9.]+)?|cl|clang-cl|link|lld-link|lib|llvm-lib|rc|llvm-rc)$`)
	cmakeSteps = regexp.MustCompile(`^-E (rm -f .+\.(a|lib)$|true$|cmake_symlink_|cmake_transform_depfile|cmake_ninja_(depends|dyndep)|vs_link_|cmake_llvm_rc)`)
	toolPath   = regexp.MustCompile(`/[^\s=;"']*/(cmake|ctest|cpack|ninja)($|[\s;"'\]])`)
)

// withoutToolFolder reduces the paths of cmake and its companions, which each tool has its own of, to their names.
func withoutToolFolder(text string) string {
	return toolPath.ReplaceAllStringFunc(text, func(found string) string {
		file := strings.TrimRight(found, " \t\r\n;\"']")
		if info, err := os.Stat(file); err != nil || info.IsDir() {
			return found
		}
		return strings.TrimPrefix(found, path.Dir(file)+"/")
	})
}

// commandFacts describes each compile by its source, and each archive and link by its output, with objects named by their sources.
func commandFacts(commands []command) Facts {
	compiler := regexp.MustCompile(`(^|-)(g?cc|[cg]\+\+|clang(\+\+)?|nvcc|emcc|em\+\+)(-[0-9.]+)?(-posix|-win32)?$`)
	archiver := regexp.MustCompile(`(^|-)(em)?ar(-[0-9.]+)?$`)
	facts, sourceOf, products := Facts{}, map[string]string{}, map[string][]string{}
	for _, c := range commands {
		if len(c.words) > 1 && strings.HasSuffix(c.words[0], "ccache") {
			c.words = c.words[1:]
		}
		tool := path.Base(c.words[0])
		output, rest := c.operands()
		switch {
		case archiver.MatchString(tool) && len(rest) > 1:
			products["archive "+rest[1]] = append(products["archive "+rest[1]], rest[2:]...)
		case !compiler.MatchString(tool):
			c.addCustom(facts)
		case slices.Contains(c.words, "-c") || slices.Contains(c.words, "-dc"):
			for _, word := range rest {
				if path.IsAbs(word) {
					sourceOf[output] = word
				}
			}
			rest = slices.DeleteFunc(rest, func(word string) bool { return word == sourceOf[output] })
			definitions, flags := separate(rest, func(word string) bool { return strings.HasPrefix(word, "-D") })
			facts.add("compile "+sourceOf[output], slices.Concat([]string{tool}, slices.Compact(definitions), flags)...)
		default:
			products["link "+output] = slices.Concat(products["link "+output], []string{tool}, rest)
		}
	}
	for subject, words := range products {
		objects, others := separate(words, func(word string) bool { return path.Ext(word) == ".o" || path.Ext(word) == ".obj" })
		for i, object := range objects {
			if source, compiled := sourceOf[object]; compiled {
				objects[i] = source
			}
		}
		slices.Sort(objects)
		facts.add(subject, append(others, objects...)...)
	}
	return facts
}
