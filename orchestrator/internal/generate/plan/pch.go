package plan

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// precompiled is a target's precompiled header for one language.
type precompiled struct {
	header string
	file   string // what the compiler makes of it; "" if the header is only included
	object string // the main output of that compile
	linked bool   // the object is apart from the file, and goes into the link
}

// precompile adds the compiles that make the target's precompiled headers.
func (t *target) precompile(set *sourceSet) {
	if t.Props.Bool("DISABLE_PRECOMPILE_HEADERS") {
		return
	}
	for _, kind := range [][3]string{{"C", ".h", ".c"}, {"CXX", ".hxx", ".cxx"}, {"OBJC", ".objc.h", ".m"}, {"OBJCXX", ".objcxx.hxx", ".mm"}} {
		if !slices.ContainsFunc(set.compiled, func(src *source) bool { return src.language == kind[0] && src.usesPCH() }) {
			continue
		}
		var pch *precompiled
		if t.Props.Has("PRECOMPILE_HEADERS_REUSE_FROM") {
			pch = t.reusedPCH(set, kind[0])
		} else {
			pch = t.ownPCH(set, t.dir.lang(kind[0]), kind[1], kind[2])
		}
		if pch != nil {
			if set.headers == nil {
				set.headers = map[string]*precompiled{}
			}
			set.headers[kind[0]] = pch
		}
	}
}

func (s *source) usesPCH() bool { return !s.props.Bool("SKIP_PRECOMPILE_HEADERS") }

func (t *target) reusedPCH(set *sourceSet, language string) *precompiled {
	const property = "PRECOMPILE_HEADERS_REUSE_FROM"
	owner := t.p.target(t.Dir.FindTarget(t.Props.Get(property)))
	if owner == nil {
		t.p.failf(t.originOf(property), "target %q reuses the precompiled headers of %q, which is not a target", t.Name, t.Props.Get(property))
		return nil
	}
	t.node.require(owner)
	pch := owner.sourceSet().headers[language]
	if pch != nil && pch.linked {
		set.external = append(set.external, pch.object)
	}
	return pch
}

func (t *target) ownPCH(set *sourceSet, l *language, headerExt, sourceExt string) *precompiled {
	headers := t.requirement(t.context(l.name), "PRECOMPILE_HEADERS")
	if len(headers) == 0 || l.Get("CMAKE_PCH_EXTENSION") == "" {
		return nil
	}
	stem := t.workDir() + "/cmake_pch"
	pch := &precompiled{header: stem + headerExt, linked: l.on("CMAKE_LINK_PCH")}
	set.pending = append(set.pending, [2]string{pch.header, l.pchText(headers)})
	if len(t.appleArchitectures()) > 1 {
		return pch // a precompiled header serves one architecture
	}
	src := &source{item: item{pch.header + sourceExt, headers[0].origin, t}, props: &model.Properties{}, language: l.name, creates: pch}
	pch.file = pch.header + l.Get("CMAKE_PCH_EXTENSION")
	pch.object = pch.file
	if pch.linked {
		src.text = strings.TrimSuffix(pch.header, path.Ext(pch.header)) + sourceExt
		pch.file, pch.object = src.text+l.Get("CMAKE_PCH_EXTENSION"), t.objectPath(src)
	}
	src.object = pch.object
	set.compiled = slices.Insert(set.compiled, 0, src)
	set.pending = append(set.pending, [2]string{src.text, madeUpNotice})
	return pch
}

func (l *language) pchText(headers []item) string {
	lines := []string{madeUpNotice, l.Get("CMAKE_PCH_PROLOGUE")}
	for _, header := range headers {
		if !strings.ContainsAny(header.text[:1], `<"`) {
			header.text = `"` + header.text + `"`
		}
		lines = append(lines, "#include "+header.text)
	}
	if l.name == "CXX" {
		lines = append(slices.Insert(lines, 2, "#ifdef __cplusplus"), "#endif")
	}
	return strings.Join(append(lines, l.Get("CMAKE_PCH_EPILOGUE"), ""), "\n")
}

// pchFlags returns the flags that make, or use, a precompiled header.
func (t *target) pchFlags(l *language, pch *precompiled, create bool) []string {
	if pch.file == "" {
		return []string{"-include", pch.header}
	}
	wanted := func(property string) bool {
		text, set := t.Props.Lookup(property)
		return !set || value.IsOn(text)
	}
	var flags []string
	if wanted("PCH_WARN_INVALID") {
		flags = l.options("INVALID_PCH")
	}
	switch {
	case !create:
		flags = append(flags, l.options("USE_PCH")...)
	case wanted("PCH_INSTANTIATE_TEMPLATES"):
		flags = append(flags, l.options("INSTANTIATE_TEMPLATES_PCH")...)
		fallthrough
	default:
		flags = append(flags, l.options("CREATE_PCH")...)
	}
	for i, flag := range flags {
		flags[i] = strings.ReplaceAll(strings.ReplaceAll(flag, "<PCH_HEADER>", pch.header), "<PCH_FILE>", pch.file)
	}
	return flags
}
