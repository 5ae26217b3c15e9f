package inputs

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/textfile"
)

// scriptSyntax is the ways in which a resource script names a file. A group is the name.
type scriptSyntax struct {
	include  *regexp.Regexp
	computed *regexp.Regexp // an include whose name a macro gives
	resource *regexp.Regexp // "NAME TYPE FILE", where the file needs neither quotes nor an extension
	mention  *regexp.Regexp // any other string that looks like a file's name, as in a macro
}

var resourceSyntax = sync.OnceValue(func() scriptSyntax {
	return scriptSyntax{
		include:  regexp.MustCompile(`(?im)^[ \t]*(?:#[ \t]*include[ \t]*[<"]|rcinclude[ \t]+"?)([^>"\r\n]*[^>"\s])`),
		computed: regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]+\w`),
		resource: regexp.MustCompile(`(?m)^[ \t]*(?:\w+[ \t]+){2,}(L?"[^"<>|*?\r\n]+"|[^\s"<>|*?,{}]+)[ \t]*(?://.*|/\*.*)?\r?$`),
		mention:  regexp.MustCompile(`"([^"<>|*?\r\n]+\.\w+)"`),
	}
})

// scriptSearch finds the files that a resource script leads to.
type scriptSearch struct {
	*describer
	dirs      []string
	scripts   []string
	mentioned []string // any of which a computed include may name
	computes  bool
}

// compileResources asks for the headers, icons, manifests and other files that a resource script
// names. Resource compilers list none of them, so every branch of a condition counts.
func (d *describer) compileResources(args []string) {
	s := scriptSearch{describer: d, dirs: []string{d.dir, path.Dir(d.action.Source)}, scripts: []string{d.action.Source}}
	for r := (flagReader{args: args}); r.next(); {
		if r.joined("-I", "/I", "--include-dir") || r.option("/i") {
			s.dirs = append(s.dirs, d.absolute(r.value))
		}
	}
	s.dirs = append(s.dirs, slices.DeleteFunc(d.windowsPathList("INCLUDE"), isAmongInstalledPrograms)...)
	d.leaveUnmodelled(listsNoHeaders)
	s.scan(strings.Join(args, "\n"), d.dir) // for the values of macros
	for i := 0; i < len(s.scripts); i++ {
		s.scan(scriptAsUTF8(d.world.Read(s.scripts[i], 16<<20)), path.Dir(s.scripts[i]))
	}
}

// isAmongInstalledPrograms tells the SDK's folders as Ninja does, which leaves their headers out too.
func isAmongInstalledPrograms(dir string) bool {
	return strings.Contains(strings.ToLower(dir), "/program files")
}

// scriptAsUTF8 decodes a script. Visual Studio saves them as UTF-16, which rc also takes without a mark.
func scriptAsUTF8(data []byte) string {
	text, err := textfile.Decode(data)
	if err != nil {
		text = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	return string(text)
}

// scan asks for what one text names, and queues the scripts among that.
func (s *scriptSearch) scan(text, home string) {
	syntax := resourceSyntax()
	s.queue(s.existing(s.candidates(syntax.include, text, home)))
	s.existing(s.candidates(syntax.resource, text, home))
	// Version information mentions the very program that it goes into.
	s.mentioned = append(s.mentioned, s.existing(slices.DeleteFunc(s.candidates(syntax.mention, text, home), s.isLinked))...)
	s.computes = s.computes || syntax.computed.MatchString(text)
	if s.computes {
		s.queue(s.mentioned)
	}
}

// candidates returns the paths at which the files may be that a pattern finds in a text.
func (s *scriptSearch) candidates(pattern *regexp.Regexp, text, home string) (files []string) {
	spelling := strings.NewReplacer(`\\`, "/", `\`, "/", `"`, "")
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		name := spelling.Replace(strings.TrimPrefix(match[1], `L"`))
		for _, dir := range append(slices.Clip(s.dirs), home) {
			files = append(files, Absolute(dir, name))
		}
	}
	return files
}

func (s *scriptSearch) existing(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return !s.file(file) })
}

func (s *scriptSearch) queue(files []string) {
	for _, file := range files {
		if !slices.Contains(s.scripts, path.Clean(file)) {
			s.scripts = append(s.scripts, path.Clean(file))
		}
	}
}

// isLinked reports whether a link of this build makes a file.
func (s *scriptSearch) isLinked(file string) bool {
	if s.call == nil {
		return false
	}
	maker := s.call.Maker(s.call.View.Resolve(file))
	return maker != nil && maker.Kind == action.Link
}
