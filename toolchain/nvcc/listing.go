package nvcc

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/proc"
)

// The kinds of step.
const (
	preprocess   = "preprocess"
	dependencies = "dependencies"
	cudafe       = "cudafe++"
	cicc         = "cicc"
	ptxas        = "ptxas"
	fatbinary    = "fatbinary"
	hostCompile  = "host compile"
)

// listing is what a dry run printed.
type listing struct {
	*Compile
	warnings      string
	variables     []string // NAME=VALUE, for every step
	steps         []*step
	intermediates []string
	// holdsFolder says that the device code holds the working folder and the names of
	// intermediate files, as debug information and the compiler's own formats do.
	holdsFolder bool
	// codeFlags tell apart compiles of one text.
	codeFlags string
}

// step is one command of a listing.
type step struct {
	kind string
	line string // for a shell, which is how nvcc runs it
	// words is the same line, for the kinds that have keys.
	words []word
	// output is the file that a preprocessor or the list of dependencies is written to.
	output string
}

type patterns struct{ variable, captured, output, hostSeed *regexp.Regexp }

var lineSyntax = sync.OnceValue(func() patterns {
	return patterns{
		variable: regexp.MustCompile(`^[A-Za-z_]\w*=`),
		// With --threads, nvcc collects each step's output in two files.
		captured: regexp.MustCompile(` > [^>]*/tmpxft_[^/ ]*_stdout 2>[^>]*/tmpxft_[^/ ]*_stderr$`),
		hostSeed: regexp.MustCompile(` -frandom-seed="?` + standInSeed + `"?`),
		output:   regexp.MustCompile(` -o "([^"\\$` + "`" + `]+)"$`),
	}
})

// parseListing returns a reason instead if any part of the text is not understood.
func parseListing(c *Compile, text string) (l *listing, reason string) {
	l = &listing{Compile: c}
	for line := range strings.Lines(text) {
		command, isCommand := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "#$ ")
		switch {
		case !isCommand && strings.HasPrefix(line, "nvcc warning"):
			l.warnings += line
		case !isCommand:
			reason = "its dry run prints more than steps and warnings"
		case lineSyntax().variable.MatchString(command) && len(l.steps) == 0:
			l.variables = append(l.variables, command)
		case strings.HasPrefix(command, "rm "):
			l.intermediates = append(l.intermediates, command[len("rm "):])
		default:
			reason = l.add(strings.TrimSpace(lineSyntax().captured.ReplaceAllString(command, "")))
		}
		if reason != "" {
			return nil, reason
		}
	}
	l.holdsFolder = slices.ContainsFunc(l.steps, func(s *step) bool {
		return s.kind == cicc && s.has("-g -olto --emit-optix-ir") || s.kind == ptxas && s.has("-g --device-debug")
	})
	l.codeFlags = l.flagsForCode()
	l.dropUnreadID()
	return l, l.check()
}

// dropUnreadID expects no file of a module id that no step reads, since cicc may then write none.
func (l *listing) dropUnreadID() {
	for _, s := range l.steps {
		i := s.value("--module_id_file_name")
		if i > 0 && !slices.ContainsFunc(l.steps, func(other *step) bool { return slices.Contains(other.files(input), s.words[i].text) }) {
			s.words[i].role = unused
		}
	}
}

func (l *listing) getenv(name string) string {
	return proc.Getenv(slices.Concat(l.Env, l.variables), name)
}

func (l *listing) add(line string) (reason string) {
	if l.choosesSeed() { // the host compiler has no use for it, and would record it among its flags
		line = lineSyntax().hostSeed.ReplaceAllString(line, "")
	}
	s := &step{line: line}
	l.steps = append(l.steps, s)
	if match := lineSyntax().output.FindStringSubmatch(line); match != nil {
		s.output = match[1]
	}
	program, arguments, _ := strings.Cut(line, " ")
	depfile, isFilter := strings.CutPrefix(line, "-- Filter Dependencies -- > ")
	switch {
	case isFilter:
		s.kind, s.output = dependencies, depfile
	case program == cudafe, program == cicc, program == ptxas:
		s.kind = program
		s.words, reason = parseWords(s.kind, program, arguments)
	case program == `"$CICC_PATH/cicc"`:
		s.kind = cicc
		s.words, reason = parseWords(cicc, l.getenv("CICC_PATH")+"/cicc", arguments)
	case program == fatbinary:
		s.kind = fatbinary
	case strings.Contains(line, " -E ") && path.Ext(s.output) == ".ii":
		s.kind = preprocess
	case strings.Contains(line, " -c ") && strings.Contains(line, `.cudafe1.cpp"`) && s.output != "":
		s.kind = hostCompile
	default:
		reason = "its dry run lists a step that is not known, by " + path.Base(strings.ReplaceAll(program, `"`, ""))
	}
	return reason
}

// check requires that the steps compile one source to a declared output, each from what those before it make.
func (l *listing) check() (reason string) {
	counts, made := map[string]int{}, map[string]bool{}
	for _, s := range l.steps {
		counts[s.kind]++
		if s.kind == dependencies && l.absolute(s.output) != l.Depfile {
			return "it writes a list of dependencies that the project does not declare"
		}
		for _, file := range s.files(input, textInput) {
			if !made[file] {
				return s.kind + " reads a file that no step makes"
			}
		}
		for _, file := range s.made() {
			if made[file] {
				return "two of its steps write one file"
			}
			made[file] = true
		}
	}
	if counts[cicc] == 0 || counts[cudafe] > 1 || counts[fatbinary] > 1 || counts[hostCompile] > 1 {
		return "it does not compile just one CUDA source"
	}
	if last := l.steps[len(l.steps)-1]; last.kind != fatbinary && !slices.Contains(l.Outputs, l.absolute(last.output)) {
		return "it writes a file that the project does not declare"
	}
	return ""
}

// files returns the step's arguments that have one of the roles.
func (s *step) files(roles ...role) (files []string) {
	for _, w := range s.words {
		if slices.Contains(roles, w.role) {
			files = append(files, w.text)
		}
	}
	return files
}

func (s *step) made() []string {
	if s.kind == preprocess {
		return []string{s.output}
	}
	return s.files(output, textOutput, unused)
}

// value returns the index of the word after a flag, or 0.
func (s *step) value(flag string) int {
	return slices.IndexFunc(s.words, func(w word) bool { return w.text == flag }) + 1
}

func (s *step) has(flags string) bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return isOneOf(w.text, flags) })
}

func (l *listing) removeIntermediates() {
	for _, file := range l.intermediates {
		os.Remove(l.absolute(file))
	}
}
