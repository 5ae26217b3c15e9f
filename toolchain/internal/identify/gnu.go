package identify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/shell"
)

// gnu identifies a compiler that takes the flags of GCC.
func (s session) gnu(query Query) *Compiler {
	if query.Target != "" || query.ExternalToolchain != "" {
		// GCC refuses these two flags, and toolchain files set them for either compiler.
		if s.preprocess(query, nil).ID == "GNU" {
			query.Target, query.ExternalToolchain = "", ""
		}
	}
	flags := query.driverFlags()
	var compiler *Compiler
	var link outcome
	parallel.Do(
		func() { compiler = s.preprocess(query, flags) },
		func() {
			if !query.NoLink {
				link = s.run(query.Command, flags, query.LinkFlags, []string{"-v", "-Wl,-v", sourceName("main", query.Language), "-o", "main.out"})
			}
		})
	if problem := compiler.Problem; problem != "" {
		// The flags may be at fault, and the error for that should still name the compiler.
		compiler = s.preprocess(query, nil)
		compiler.Problem = problem
	} else if !query.NoLink {
		s.readLink(compiler, link)
	}
	return compiler
}

func (q Query) driverFlags() []string {
	var flags []string
	for _, flag := range [][2]string{{"--target=", q.Target}, {"--gcc-toolchain=", q.ExternalToolchain}, {"--sysroot=", q.Sysroot}} {
		if flag[1] != "" {
			flags = append(flags, flag[0]+flag[1])
		}
	}
	return append(flags, q.Flags...)
}

func (s session) preprocess(query Query, flags []string) *Compiler {
	// Linker flags among the compile flags are unused here, which -Werror would make fatal.
	result := s.run(query.Command, flags, []string{"-w", "-v", "-E", sourceName("macros", query.Language)})
	compiler := parseMacros(result.stdout).compiler("GNU")
	if !result.ok {
		compiler.Problem = result.problem()
	}
	compiler.IncludeDirs = ReadIncludeDirs(result.stderr)
	listing := false
	for line := range strings.Lines(result.stderr) {
		text := strings.TrimSpace(line)
		absent, ignored := strings.CutPrefix(text, "ignoring nonexistent directory ")
		switch {
		case strings.HasPrefix(line, "#include <...>"), strings.HasPrefix(line, "End of search list"):
			listing = line[0] == '#'
		case ignored:
			compiler.Inputs = append(compiler.Inputs, cleanPath(strings.Trim(absent, `"`)))
		case !listing && line[0] == ' ' && text != "":
			// The compiler proper, which a wrapper or a driver may outlive.
			compiler.Inputs = append(compiler.Inputs, s.lookPath(shell.Host().Words(text)[0]))
		}
	}
	return compiler
}

type linkPatterns struct{ linker, multiarch, builtIn, version *regexp.Regexp }

var patterns = sync.OnceValue(func() linkPatterns {
	return linkPatterns{
		linker:    regexp.MustCompile(`^(?:(?:.+-)?ld(?:64)?(?:\.[a-z]+)?(?:-[0-9]+)?|collect2|mold)$`),
		multiarch: regexp.MustCompile(`/lib/([a-z0-9_]+(?:-[a-z0-9_]+)?-linux-[a-z0-9_]*)$`),
		builtIn:   regexp.MustCompile(`^(?:crt.*\.o|gcc_eh.*|.*libgcc_eh.*|System.*|.*libclang_rt.*|msvcrt.*|libvcruntime.*|libucrt.*|libcmt.*)$`),
		version:   regexp.MustCompile(`(?m)^(?:(GNU ld|GNU gold|mold) (?:\([^)]*\) |version )?|.*\b(LLD) |.*(PROJECT):(?:ld64|dyld|ld)-)([0-9]+(?:\.[0-9]+)*)`),
	}
})

// readLink takes the implicit libraries and the linker's identity from a verbose link.
func (s session) readLink(c *Compiler, link outcome) {
	if !link.ok {
		c.Problem = link.problem()
		return
	}
	read := ReadLink(link.stderr)
	c.LinkLibraries, c.LinkDirs, c.FrameworkDirs, c.LibraryArchitecture = read.Libraries, read.Dirs, read.FrameworkDirs, read.Architecture()
	c.Linker.Path = s.lookPath(read.Linker)
	if match := patterns().version.FindStringSubmatch(link.stdout + link.stderr); match != nil {
		ids := map[string]string{"GNU ld": "GNU", "GNU gold": "GNUgold", "mold": "MOLD", "LLD": "LLD", "PROJECT": "AppleClang"}
		c.Linker.ID, c.Linker.Version = ids[match[1]+match[2]+match[3]], match[4]
	}
	c.Inputs = append(c.Inputs, c.Linker.Path)
}

// withoutChatter keeps the lines of a verbose run that complain, or all of them if none does.
func withoutChatter(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		complains := func(word string) bool { return strings.Contains(lower, word) }
		if len(line) < 400 && slices.ContainsFunc([]string{"error", "fatal", "cannot ", "not found", "undefined", "unrecognized"}, complains) {
			kept.WriteString(line)
		}
	}
	if kept.Len() == 0 {
		return output
	}
	return kept.String()
}
