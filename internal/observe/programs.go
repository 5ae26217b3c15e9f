package observe

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// Programs is the part of a Record about the variables that other programs may have read. No tracer sees
// which they do read, so a change counts if a command line, or a file that was run or read, Mentions the name.
type Programs struct {
	variables []Answer
	files     []string
	words     []string // hashes of the words of the command lines, which may hold secrets
}

func isBreak(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func hideWord(word string) string {
	sum := digest.Strings(word)
	return string(sum[:4])
}

// Add notes a command line and the files that its program read, in the View's environment.
func (p *Programs) Add(v *View, args, files []string) {
	more := Programs{files: files}
	if p.variables == nil {
		more.variables = v.environmentAnswers()
	}
	for word := range strings.FieldsFuncSeq(strings.Join(args, " "), isBreak) {
		more.words = append(more.words, hideWord(word))
	}
	p.Merge(more)
}

// Merge adds programs that ran in the same environment.
func (p *Programs) Merge(more Programs) {
	if p.variables == nil {
		p.variables = more.variables
	}
	p.words = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.words, more.words))))
	p.files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.files, more.files))))
}

func (v *View) environmentAnswers() (answers []Answer) {
	for _, f := range v.Environment("") {
		answers = append(answers, Answer{Aspect: f.Subject.Aspect, Name: f.Subject.Name, State: f.State})
	}
	return answers
}

// check is View.Check for the variables.
func (p *Programs) check(v *View, assumed []string) (reason string, refreshed bool) {
	if len(p.variables) == 0 {
		return "", false
	}
	now := v.environmentAnswers()
	count := map[[2]string]int{}
	for _, a := range slices.Concat(p.variables[1:], now[1:]) { // the first only says which there are
		count[[2]string{a.Name, string(a.Digest[:])}]++
	}
	var changed []string
	for variable, n := range count {
		// A name such as "/" would be found anywhere, and no shell passes it on.
		if n == 1 && !slices.Contains(assumed, variable[0]) && strings.TrimFunc(variable[0], isBreak) != "" {
			changed = append(changed, variable[0])
		}
	}
	if len(changed) == 0 {
		return "", false
	}
	slices.Sort(changed)
	if name := p.firstMentioned(slices.Compact(changed)); name != "" {
		return "the environment variable " + name + " changed", false
	}
	p.variables = now
	return "", true
}

func (p *Programs) firstMentioned(names []string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return slices.Contains(p.words, hideWord(name)) }); at >= 0 {
		return names[at]
	}
	const largestProgram = 1 << 30
	for _, file := range p.files {
		if stamp := Stat(file); stamp.Kind == Device || stamp.Size > largestProgram {
			continue
		}
		text, _ := os.ReadFile(file) // one that is gone mentions nothing
		if at := slices.IndexFunc(names, func(name string) bool { return Mentions(text, name) }); at >= 0 {
			return names[at]
		}
	}
	return ""
}

// IsCache reports whether a path is one where programs keep what only spares them work. What they
// write there is no output: Python's compiled modules and git's index.
func IsCache(path string) bool {
	return strings.Contains(path+"/", "/__pycache__/") || strings.Contains(path, "/.git/") && strings.HasSuffix(path, "/index")
}

// MakesCaches reports whether the commands may have been run for the sake of such files:
// they compile Python's modules other than by importing them, or start an index of git's.
func (r *Report) MakesCaches() bool {
	compiles := func(read Read) bool { return read.Existed() && strings.HasSuffix(read.Path, "/py_compile.py") }
	isNewIndex := func(w Write) bool { return !w.Existed && IsCache(w.Path) && strings.HasSuffix(w.Path, "/index") }
	return slices.ContainsFunc(r.Reads, compiles) || slices.ContainsFunc(r.Writes, isNewIndex)
}

// CacheFolders returns where a compiler cache keeps its files. They stand for what it would else have compiled.
func CacheFolders(env []string) (folders []string) {
	for _, place := range [][2]string{
		{"CCACHE_DIR", ""}, {"CCACHE_TEMPDIR", ""}, {"XDG_CACHE_HOME", "/ccache"}, {"XDG_RUNTIME_DIR", "/ccache-tmp"}, {"HOME", "/.cache/ccache"}, {"HOME", "/.ccache"},
	} {
		if dir := proc.Getenv(env, place[0]); dir != "" {
			folders = append(folders, ResolveLinks(dir)+place[1])
		}
	}
	return folders
}

// ChangedSinceRead reports whether somebody has changed a file since the commands read it.
func (r Read) ChangedSinceRead() bool {
	if r.before == nil || !r.before.Mode().IsRegular() {
		return false
	}
	stamp := Stat(r.Path)
	return stamp.Size != r.before.Size() || !sameTime(stamp, r.before)
}

// IsFolder reports whether the commands found a folder there.
func (r Read) IsFolder() bool { return r.before != nil && r.before.IsDir() }

// Inputs returns the Reads without Python's compiled modules, which stand for their sources, and with
// the other caches that the commands brought up to date, such as git's index, as they now are.
func (r *Report) Inputs() []Read {
	isCompiled := func(path string) bool { return strings.Contains(path+"/", "/__pycache__/") }
	inputs := slices.DeleteFunc(slices.Clone(r.Reads), func(read Read) bool { return isCompiled(read.Path) })
	for _, w := range r.Writes {
		if info, err := os.Lstat(w.Path); err == nil && w.Read && IsCache(w.Path) && !isCompiled(w.Path) {
			inputs = append(inputs, Read{Path: w.Path, Aspect: Content, before: info})
		}
	}
	return inputs
}
