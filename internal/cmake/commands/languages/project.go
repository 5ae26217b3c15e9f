package languages

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

func project(call *interp.Call) error {
	if len(call.Args) == 0 {
		return call.Errorf("project() needs a name")
	}
	name := call.Args[0]
	parsed := interp.Keywords{Flags: "LANGUAGES", Single: "VERSION DESCRIPTION HOMEPAGE_URL"}.Parse(call.Args[1:])
	languages, err := projectLanguages(call, parsed)
	if err != nil {
		return err
	}
	if err := includeListed(call.Interp, "CMAKE_PROJECT_INCLUDE_BEFORE", "CMAKE_PROJECT_"+name+"_INCLUDE_BEFORE"); err != nil {
		return err
	}
	p := namedProject{call.Interp, name}
	p.setFolders()
	if err := p.setVersion(parsed); err != nil {
		return err
	}
	p.setDetail("DESCRIPTION", parsed.Value("DESCRIPTION"))
	p.setDetail("HOMEPAGE_URL", parsed.Value("HOMEPAGE_URL"))
	if err := Enable(call.Interp, languages...); err != nil {
		return err
	}
	return includeListed(call.Interp, "CMAKE_PROJECT_INCLUDE", "CMAKE_PROJECT_"+name+"_INCLUDE")
}

func projectLanguages(call *interp.Call, parsed interp.Parsed) ([]string, error) {
	described := false
	for _, keyword := range []string{"VERSION", "DESCRIPTION", "HOMEPAGE_URL", "LANGUAGES"} {
		groups := parsed.Groups(keyword)
		switch {
		case len(groups) > 1:
			return nil, call.Errorf("project() takes %s only once", keyword)
		case len(groups) == 1 && keyword != "LANGUAGES":
			described = true
			if len(groups[0]) == 0 {
				call.Warnf("%s in project() has no value", keyword)
			}
		}
	}
	switch {
	case described && len(parsed.Rest) > 0 && !parsed.Has("LANGUAGES"):
		return nil, call.Errorf("project() with VERSION, DESCRIPTION or HOMEPAGE_URL needs LANGUAGES before %s", parsed.Rest[0])
	case len(parsed.Rest) == 0 && !parsed.Has("LANGUAGES"):
		return []string{"C", "CXX"}, nil
	}
	return parsed.Rest, nil
}

type namedProject struct {
	*interp.Interp
	name string
}

func (p namedProject) isTop() bool { return p.Dir().Parent == nil }

func (p namedProject) setFolders() {
	top := "OFF"
	if p.isTop() {
		top = "ON"
	}
	for _, fact := range [][2]string{{"_SOURCE_DIR", p.Dir().SourceDir}, {"_BINARY_DIR", p.Dir().BinaryDir}, {"_IS_TOP_LEVEL", top}} {
		_, normal := p.LookupNormal(p.name + fact[0])
		p.SetCache(p.name+fact[0], fact[1], "STATIC", "Set by project().", true)
		if normal || p.Policies().IsNew(180) {
			p.Set(p.name+fact[0], fact[1])
		}
		p.Set("PROJECT"+fact[0], fact[1])
	}
	p.Set("PROJECT_NAME", p.name)
	p.setOverall("CMAKE_PROJECT_NAME", p.name)
}

// setOverall sets a fact of the whole build: the top directory decides it, or else the first that states it.
func (p namedProject) setOverall(name, text string) {
	if _, defined := p.Lookup(name); !defined || p.isTop() {
		p.Unset(name)
		p.SetCache(name, text, "STATIC", "Set by project().", true)
	}
}

func (p namedProject) setDetail(detail, text string) {
	p.Set("PROJECT_"+detail, text)
	p.Set(p.name+"_"+detail, text)
	p.setOverall("CMAKE_PROJECT_"+detail, text)
}

func (p namedProject) setVersion(parsed interp.Parsed) error {
	details := []string{"VERSION", "VERSION_MAJOR", "VERSION_MINOR", "VERSION_PATCH", "VERSION_TWEAK"}
	if len(parsed.Values("VERSION")) == 0 {
		if p.Policies().IsNew(48) {
			p.clearVersion(details)
		}
		return nil
	}
	if p.Policies().State(48) != model.PolicyNew {
		return p.Errorf("project(VERSION) needs policy CMP0048 to be NEW").WithHint("call cmake_minimum_required(VERSION 3.0) or later first")
	}
	version := parsed.Value("VERSION")
	var parts []string
	if version != "" {
		parts = strings.Split(version, ".")
	}
	if len(parts) > 4 || slices.ContainsFunc(parts, func(part string) bool { return part == "" || strings.Trim(part, "0123456789") != "" }) {
		return p.Errorf("the project's VERSION %q is not one to four numbers divided by dots", version)
	}
	if !p.Policies().IsNew(96) {
		for i, part := range parts {
			parts[i] = cmp.Or(strings.TrimLeft(part, "0"), "0")
		}
	}
	values := slices.Concat([]string{strings.Join(parts, ".")}, parts, make([]string, 4))
	for i, detail := range details {
		p.setDetail(detail, values[i])
	}
	return nil
}

// clearVersion keeps a project without a version from seeing its parent's.
func (p namedProject) clearVersion(details []string) {
	prefixes := []string{"PROJECT_", p.name + "_"}
	if p.isTop() {
		prefixes = append(prefixes, "CMAKE_PROJECT_")
	}
	for _, prefix := range prefixes {
		for _, detail := range details {
			if p.Get(prefix+detail) != "" {
				p.Set(prefix+detail, "")
			}
		}
	}
}

// includeListed runs the files or modules that the variables list.
func includeListed(in *interp.Interp, variables ...string) error {
	for _, variable := range variables {
		for _, item := range in.List(variable) {
			file := in.InputPath(item)
			if !strings.ContainsAny(item, "/\\") && !strings.HasSuffix(item, ".cmake") {
				file = cmp.Or(in.FindModule(item), file)
			}
			if !in.Exists(file) {
				return in.Errorf("%s names %s, which does not exist", variable, item)
			}
			if err := in.IncludeFile(file, false); err != nil {
				return err
			}
		}
	}
	return nil
}
