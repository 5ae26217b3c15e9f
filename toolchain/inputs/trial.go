package inputs

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/observe"
)

// trial is a call that runs for its verdict.
type trial struct {
	call *call
	// missed are the names that a failed command said it could not find.
	missed []string
}

func (t *tools) Try(a *action.Action) actor.Trial {
	c := &call{action: a, recorder: recorder{tools: t}}
	c.needs = Describe(a, &c.recorder)
	if a.Kind != action.Custom {
		c.describeWrappers(c.needs)
	}
	return &trial{call: c}
}

func (t *trial) Traits() actor.Traits {
	return actor.Traits{Unmodelled: t.call.needs.Unmodelled, Env: []string{WithoutCompilerCache}}
}

func (t *trial) headerFolders() []string {
	return slices.Concat(t.call.needs.Search.Quoted, t.call.needs.Search.Angled)
}

func (t *trial) described() []string {
	files := slices.Clone(t.call.action.Inputs)
	for _, f := range t.call.in.Facts {
		if f.Subject.Aspect.OnDisk() {
			files = append(files, f.Subject.Name)
		}
	}
	return files
}

func (t *trial) Places() []string { return append(t.described(), t.headerFolders()...) }

var missedPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:cannot find|cannot open|unable to find library|could not open|include file:) '?([^\s:']+)|'([^']+)' file not found|error: (\S+): No such file`)
})

func (t *trial) Discover(printed string, succeeded bool, ask func([]string)) (headers []string, rest string) {
	a := t.call.action
	if !succeeded {
		for _, match := range missedPattern().FindAllStringSubmatch(printed, -1) {
			t.missed = append(t.missed, strings.Join(match[1:], ""))
		}
	}
	switch prefix := t.call.needs.IncludesPrefix; {
	case a.Kind != action.Compile:
		return nil, printed
	case prefix != "":
		return SplitIncludes(printed, prefix, a.Source)
	case a.Depfile == "":
		return nil, printed
	}
	if !succeeded && observe.Stat(a.Depfile).Kind == observe.Absent && a.Tool != nil {
		ask(listingHeaders(a))
	}
	text, _ := os.ReadFile(a.Depfile) // without a list, the source's own directives must do
	headers, _ = ParseDepfile(text)
	return headers, printed
}

// listingHeaders returns a command that writes the depfile of a compile that failed.
// The preprocessor alone can be told to go on past a missing header.
func listingHeaders(a *action.Action) []string {
	args := slices.DeleteFunc(slices.Clone(a.Commands[0].Args), func(arg string) bool { return arg == "-MD" || arg == "-c" })
	if isNvcc(a.Tool) {
		return append(args, "-M")
	}
	return append(args, "-M", "-MG", "-w")
}

func (t *trial) Consulted(discovered []string) (files []string, processor bool) {
	a := t.call.action
	files = t.described()
	switch {
	case a.Kind == action.Compile:
		files = append(files, t.soughtHeaders(discovered)...)
	case a.Kind == action.Link && a.Tool != nil:
		files = slices.Concat(files, discovered, t.soughtLibraries())
	default:
		files = append(files, discovered...)
	}
	return files, slices.ContainsFunc(t.call.in.Facts, func(f *observe.Fact) bool { return f.Subject.Aspect == observe.Machine })
}

// soughtLibraries returns the places of what a link missed although no argument named it, such as a sanitizer's runtime.
func (t *trial) soughtLibraries() (sought []string) {
	for _, name := range t.missed {
		files := []string{name}
		if library, ok := strings.CutPrefix(name, "-l"); ok {
			files = []string{"lib" + library + ".so", "lib" + library + ".a"}
		}
		// The linker's own list, which the compiler does not show, ends in /usr/local/lib.
		for _, dir := range append(slices.Clip(t.call.action.Tool.LibraryDirs), "/usr/local/lib") {
			for _, file := range files {
				sought = append(sought, Absolute(dir, file))
			}
		}
	}
	return sought
}

// soughtHeaders returns the headers that a compile read, and each place where it would have found one that it took, tested for or missed.
func (t *trial) soughtHeaders(headers []string) (sought []string) {
	c, dirs, names := t.call, t.headerFolders(), slices.Clone(t.missed)
	want := func(includes []Include) {
		for _, include := range includes {
			names = append(names, include.Name)
		}
	}
	want(c.needs.Search.Forced)
	for _, header := range distinct.InPlace(append(slices.Clone(headers), c.action.Source)) {
		file := c.View.Resolve(Absolute(c.action.Dir, header))
		sought = append(sought, file.Name)
		fact, source := c.scan(file)
		if !fact.Kind.IsFile() { // listed as it was written, because it was not found
			names = append(names, filepath.ToSlash(header))
			continue
		}
		want(source.Probes)
		if file.Name == c.action.Source {
			want(source.Includes)
		}
		for _, include := range slices.Concat(source.Includes, source.Probes) {
			if include.Quoted {
				sought = append(sought, Absolute(path.Dir(file.Name), include.Name))
			}
		}
		for _, dir := range dirs {
			if name, below := strings.CutPrefix(file.Name, dir+"/"); below {
				names = append(names, name)
			}
		}
	}
	for _, name := range distinct.InPlace(names) {
		for _, dir := range dirs {
			file := Absolute(dir, name)
			sought = append(sought, file)
			if observe.Stat(file).Kind.IsFile() {
				break
			}
		}
	}
	return sought
}
