package targets

import (
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

const notFound = "-NOTFOUND"

// checkIncludesFound refuses a failed search among the include folders of a directory or a target.
// As under CMake, one that comes from an expression or from a library is let through.
func (p *Project) checkIncludesFound(props *model.Properties, user string) {
	if !strings.Contains(props.Get("INCLUDE_DIRECTORIES"), notFound) {
		return
	}
	for _, entry := range Rejoin(props.Entries("INCLUDE_DIRECTORIES")) {
		for _, dir := range value.Split(genex.Strip(entry.Text)) {
			if strings.HasSuffix(dir, notFound) {
				p.failNotFound(entry.Origin, user, dir)
			}
		}
	}
}

func (p *Project) failNotFound(origin *diag.Origin, user, text string) {
	name := strings.TrimSuffix(text[strings.LastIndexByte(text, '/')+1:], notFound)
	p.Fail(diag.Errorf(origin, "%s uses the variable %s, which is set to NOTFOUND", user, name).
		WithHint("install what the project searches for, or give its place with -D%s=PATH", name))
}

func (t *Target) label() string { return `target "` + t.Name + `"` }
