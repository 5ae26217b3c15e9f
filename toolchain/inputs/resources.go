package inputs

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/textfile"
)

// namedInScript matches the name after #include, and any other string that may be a file's name.
var namedInScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\r\n]+)[>"]|"([^"<>|*?\r\n]+\.\w+)"`)
})

// compileResources asks for the headers, icons, manifests and other files that a resource script
// names. Resource compilers list none of them, so every branch of a condition counts.
// The SDK's own headers are left out.
func (d *describer) compileResources(args []string) {
	dirs := []string{d.dir, path.Dir(d.action.Source)}
	for r := (flagReader{args: args}); r.next(); {
		if r.joined("-I", "/I", "--include-dir") || r.option("/i") {
			dirs = append(dirs, d.absolute(r.value))
		}
	}
	d.leaveUnmodelled(listsNoHeaders)
	for scripts, i := []string{d.action.Source}, 0; i < len(scripts); i++ {
		text, _ := textfile.Decode(d.world.Read(scripts[i], 16<<20)) // Visual Studio saves them as UTF-16
		for _, match := range namedInScript().FindAllStringSubmatch(string(text), -1) {
			name := strings.NewReplacer(`\\`, "/", `\`, "/").Replace(match[1] + match[2])
			for _, dir := range append(slices.Clip(dirs), path.Dir(scripts[i])) {
				file := Absolute(dir, name)
				if d.file(file) && match[1] != "" && !slices.Contains(scripts, path.Clean(file)) {
					scripts = append(scripts, path.Clean(file))
				}
			}
		}
	}
}
