package targets

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
)

// PrecompiledHeader is a target's precompiled header for one language.
type PrecompiledHeader struct {
	Header string
	File   string // what the compiler makes of it; "" if the header is only included
	object string // the main output of that compile
	Linked bool   // the object is apart from the file, and goes into the link
}

// precompile adds the compiles that make the target's precompiled headers.
func (s *Sources) precompile(set *SourceSet) {
	t := s.t
	if t.Props.Bool("DISABLE_PRECOMPILE_HEADERS") {
		return
	}
	for _, kind := range [][3]string{{"C", ".h", ".c"}, {"CXX", ".hxx", ".cxx"}, {"OBJC", ".objc.h", ".m"}, {"OBJCXX", ".objcxx.hxx", ".mm"}} {
		if !slices.ContainsFunc(set.Compiled, func(src *Source) bool { return src.Language == kind[0] && src.UsesPCH() }) {
			continue
		}
		var pch *PrecompiledHeader
		if t.Props.Has("PRECOMPILE_HEADERS_REUSE_FROM") {
			pch = s.reusedPCH(set, kind[0])
		} else {
			pch = s.ownPCH(set, t.Scope.Lang(kind[0]), kind[1], kind[2])
		}
		if pch != nil {
			if set.PCH == nil {
				set.PCH = map[string]*PrecompiledHeader{}
			}
			set.PCH[kind[0]] = pch
		}
	}
}

// UsesPCH reports whether the source takes its target's precompiled header, if there is one.
func (s *Source) UsesPCH() bool {
	return !s.Props.Bool("SKIP_PRECOMPILE_HEADERS") && !s.takesNoPrefix
}

func (s *Sources) reusedPCH(set *SourceSet, language string) *PrecompiledHeader {
	t := s.t
	const property = "PRECOMPILE_HEADERS_REUSE_FROM"
	owner := t.p.Target(t.Dir.FindTarget(t.Props.Get(property)))
	if owner == nil {
		t.p.Failf(t.OriginOf(property), "target %q reuses the precompiled headers of %q, which is not a target", t.Name, t.Props.Get(property))
		return nil
	}
	t.Order.require(owner)
	pch := owner.Sources.Set().PCH[language]
	if pch != nil && pch.Linked {
		set.External = append(set.External, pch.object)
	}
	return pch
}

func (s *Sources) ownPCH(set *SourceSet, l *Language, headerExt, sourceExt string) *PrecompiledHeader {
	t := s.t
	headers := t.Usage.Requirement(t.Context(l.Name), "PRECOMPILE_HEADERS")
	if len(headers) == 0 || l.Get("CMAKE_PCH_EXTENSION") == "" {
		return nil
	}
	stem := t.WorkDir() + "/cmake_pch"
	pch := &PrecompiledHeader{Header: stem + headerExt, Linked: l.On("CMAKE_LINK_PCH")}
	set.Pending = append(set.Pending, PendingFile{pch.Header, l.pchText(headers)})
	if len(t.AppleArchitectures()) > 1 {
		return pch // a precompiled header serves one architecture
	}
	src := &Source{Item: Item{pch.Header + sourceExt, headers[0].Origin, t}, Props: &model.Properties{}, Language: l.Name, Creates: pch}
	pch.File = pch.Header + l.Get("CMAKE_PCH_EXTENSION")
	pch.object = pch.File
	if pch.Linked {
		src.Text = strings.TrimSuffix(pch.Header, path.Ext(pch.Header)) + sourceExt
		pch.File, pch.object = src.Text+l.Get("CMAKE_PCH_EXTENSION"), s.objectPath(src)
	}
	src.Object = pch.object
	set.Compiled = slices.Insert(set.Compiled, 0, src)
	set.Pending = append(set.Pending, PendingFile{src.Text, generatedNotice})
	return pch
}

func (l *Language) pchText(headers []Item) string {
	lines := []string{generatedNotice, l.Get("CMAKE_PCH_PROLOGUE")}
	for _, header := range headers {
		if !strings.ContainsAny(header.Text[:1], `<"`) {
			header.Text = `"` + header.Text + `"`
		}
		lines = append(lines, "#include "+header.Text)
	}
	if l.Name == "CXX" {
		lines = append(slices.Insert(lines, 2, "#ifdef __cplusplus"), "#endif")
	}
	return strings.Join(append(lines, l.Get("CMAKE_PCH_EPILOGUE"), ""), "\n")
}
