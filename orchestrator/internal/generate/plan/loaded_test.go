package plan_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"ortbuild/internal/cmake/model"
)

// sharedLayers returns layers of shared libraries, each linking all of the layer below.
func sharedLayers(width, depth int, public bool) *project {
	p := newProject()
	maps.Copy(p.Top().Vars, map[string]string{
		"CMAKE_C_CREATE_SHARED_LIBRARY": "<CMAKE_C_COMPILER> -shared <OBJECTS> -o <TARGET> <LINK_LIBRARIES>", "CMAKE_SHARED_LIBRARY_SUFFIX": ".so",
		"CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG": "-rpath=", "CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP": ":",
		"CMAKE_SHARED_LIBRARY_RPATH_LINK_C_FLAG": "-rpath-link=",
	})
	for i := range width * depth {
		below, exposed := "", ""
		for j := max(0, (i/width-1)*width); j < i/width*width; j++ {
			below += fmt.Sprint(";l", j)
		}
		if public {
			exposed = below
		}
		p.add(fmt.Sprint("l", i), model.SharedLibrary, "SOURCES", "a.c", "LINK_LIBRARIES", below, "INTERFACE_LINK_LIBRARIES", exposed)
	}
	return p
}

func TestDeeplyHiddenLibrariesStillCount(t *testing.T) {
	for _, c := range []struct {
		name, links, target, property, value, want string
	}{
		{"one folder", "l5", "l0", "FOLDER", "x", "-rpath=/out l5.so -rpath-link=/out"},
		{"order of linked libraries", "l0;l5", "l0", "FOLDER", "x", "-rpath=/out l5.so l0.so -rpath-link=/out"},
		{"order of names", "m;l5", "l0", "INTERFACE_LINK_LIBRARIES", "m", "-rpath=/out m l5.so m -rpath-link=/out"},
		{"another folder", "l5", "l0", "LIBRARY_OUTPUT_DIRECTORY", "/low", "-rpath=/out:/low l5.so -rpath-link=/out:/low"},
		{"a namesake", "other;l5", "other", "OUTPUT_NAME", "l0", "-rpath=/out:/other /other/l0.so l5.so -rpath-link=/out"},
	} {
		p := sharedLayers(1, 6, false)
		p.add("other", model.SharedLibrary, "SOURCES", "a.c", "LIBRARY_OUTPUT_DIRECTORY", "/other")
		p.add("top", model.SharedLibrary, "SOURCES", "a.c", "LINK_LIBRARIES", c.links)
		p.Top().FindTarget(c.target).Props.Append(c.property, model.Entry{Text: c.value})
		actions := p.graph(t).Actions
		if _, got, _ := strings.Cut(strings.Join(actions[len(actions)-1].Commands[0].Args, " "), "top.so "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func BenchmarkSharedLibraries(b *testing.B) {
	for _, scope := range []string{"public", "private"} {
		for _, depth := range []int{250, 500, 1000} {
			p := sharedLayers(2, depth, scope == "public")
			b.Run(fmt.Sprint(scope, "/depth=", depth), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					p.graph(b)
				}
			})
		}
	}
}
