package probe

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/toolchain/inputs"
)

// A builder is the world that inputs.Describe looks at: it notes every file
// that is asked about, after putting it on disk.
var _ inputs.World = (*builder)(nil)

func (b *builder) Getenv(name string) string { return proc.Getenv(b.env, name) }

func (b *builder) Program(name, dir string) string {
	candidates := []string{inputs.Absolute(dir, name)}
	if !strings.ContainsAny(name, `/\`) {
		candidates = proc.Candidates(name, dir, b.env)
	}
	if at := slices.IndexFunc(candidates, b.File); at >= 0 {
		return cmpath.Generic(candidates[at])
	}
	return ""
}

// File notes an absent folder in place of the files that are not in it, which keeps the list short.
func (b *builder) File(file string) bool {
	file = cmpath.Generic(file)
	if b.at.Abstract(file) != file {
		_ = b.host.Expose(file) // what cannot be put on disk, the compiler reports as missing
	} else {
		for parent := path.Dir(file); parent != file && !exists(parent); parent = path.Dir(file) {
			file = parent
		}
	}
	b.inputs[file] = true
	return exists(file)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func (b *builder) Read(file string, limit int) []byte {
	if !b.File(file) {
		return nil
	}
	opened, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer opened.Close()
	data, _ := io.ReadAll(io.LimitReader(opened, int64(limit))) // a folder reads as empty
	return data
}

// Ask is called for what depends on the processor, which no file vouches for.
func (b *builder) Ask([]string) { b.native = true }

func (b *builder) Tool(_ *action.Tool, _ action.Kind, describe func(inputs.World)) { describe(b) }

var lackingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:cannot find|cannot open|unable to find library|could not open|include file:) '?([^\s:']+)|'([^']+)' file not found|error: (\S+): No such file`)
})

// lacking returns the files and libraries that a failed command says it could not find.
func lacking(printed string) []string {
	var names []string
	for _, match := range lackingPattern().FindAllStringSubmatch(printed, -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}

// noteLink adds the places of what a link lacked although no argument named it, such as a sanitizer's runtime.
func (b *builder) noteLink(a *action.Action, printed string) {
	for _, name := range lacking(printed) {
		files := []string{name}
		if library, ok := strings.CutPrefix(name, "-l"); ok {
			files = []string{"lib" + library + ".so", "lib" + library + ".a"}
		}
		// The linker's own list, which the compiler does not show, ends in /usr/local/lib.
		for _, dir := range append(slices.Clip(a.Tool.LibraryDirs), "/usr/local/lib") {
			for _, file := range files {
				b.File(inputs.Absolute(dir, file))
			}
		}
	}
}

// noteCompile records the headers that a compile read, and each place where a
// file would have been taken instead. It returns what was printed, less any list of headers.
func (b *builder) noteCompile(a *action.Action, needs *inputs.Needs, printed string, ok bool) string {
	source := a.Inputs[0]
	var headers []string
	if needs.IncludesPrefix != "" {
		headers, printed = inputs.SplitIncludes(printed, needs.IncludesPrefix, source)
	} else if a.Depfile != "" {
		headers = b.listedHeaders(a, ok)
	}
	dirs := slices.Concat(needs.Search.Quoted, needs.Search.Angled)
	wanted := needs.Search.Forced
	if !ok {
		for _, name := range lacking(printed) {
			wanted = append(wanted, inputs.Include{Name: name})
		}
	}
	for _, header := range append(headers, source) {
		file := cmpath.Collapse(cmpath.Generic(header), a.Dir)
		text := b.Read(file, 64<<20)
		if text == nil { // listed as it was written, because it was not found
			wanted = append(wanted, inputs.Include{Name: header})
			continue
		}
		scanned := inputs.Scan(text)
		wanted = append(wanted, scanned.Probes...)
		for _, include := range slices.Concat(scanned.Includes, scanned.Probes) {
			if include.Quoted {
				b.File(inputs.Absolute(path.Dir(file), include.Name))
			}
		}
		for _, dir := range dirs {
			if name, below := strings.CutPrefix(file, dir+"/"); below {
				wanted = append(wanted, inputs.Include{Name: name})
			}
		}
		if file == source {
			wanted = append(wanted, scanned.Includes...)
		}
	}
	searched := map[string]bool{}
	for _, include := range wanted {
		for i := 0; i < len(dirs) && !searched[include.Name]; i++ {
			searched[include.Name] = b.File(inputs.Absolute(dirs[i], include.Name))
		}
		searched[include.Name] = true
	}
	return printed
}

// listedHeaders returns the names in a compile's dependency file.
func (b *builder) listedHeaders(a *action.Action, ok bool) []string {
	if !ok && !exists(a.Depfile) && a.Tool != nil {
		// A compile that fails leaves no list. The preprocessor alone can be told to go on past a missing header.
		args := slices.DeleteFunc(slices.Clone(a.Commands[0].Args), func(arg string) bool { return arg == "-MD" || arg == "-c" })
		if args = append(args, "-M"); a.Tool.ID != "NVIDIA" {
			args = append(args, "-MG", "-w")
		}
		// If the preprocessor refuses to make a list, the source's own #include lines must do.
		if _, err := b.persist(args, a.Dir); err != nil {
			b.doubtful = true
		}
	}
	text, _ := os.ReadFile(a.Depfile)
	headers, _ := inputs.ParseDepfile(text)
	return headers
}
