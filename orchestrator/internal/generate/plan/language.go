package plan

import (
	"cmp"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// language spells commands from the rule variables that one directory has for one language.
type language struct {
	*targets.Language
	p    *Planner
	tool *action.Tool
}

func (p *Planner) language(resolved *targets.Language) *language {
	l := p.languages[resolved]
	if l == nil {
		l = &language{Language: resolved, p: p}
		p.languages[resolved] = l
	}
	return l
}

func (t *target) lang(name string) *language { return t.p.language(t.Scope.Lang(name)) }

// linker returns the language that links the target.
func (t *target) linker() *language { return t.p.language(t.Links.Linker()) }

func (l *language) isMSVCStyle() bool {
	id := l.Var("COMPILER_ID")
	return id == "MSVC" || l.Var("COMPILER_FRONTEND_VARIANT") == "MSVC" && id != "NVIDIA"
}

// compiler returns the text that starts the compiler, with the flags that select its target.
func (l *language) compiler() string {
	quote := l.p.shell.Quote
	text := quote(l.Var("COMPILER")) + " " + l.Var("COMPILER_ARG1")
	for _, setting := range [][2]string{
		{"TARGET", l.Var("COMPILER_TARGET")},
		{"EXTERNAL_TOOLCHAIN", l.Var("COMPILER_EXTERNAL_TOOLCHAIN")},
	} {
		if flag := l.Var("COMPILE_OPTIONS_" + setting[0]); flag != "" && setting[1] != "" {
			text += " " + flag + quote(setting[1])
		}
	}
	return text
}

// sysroot returns the flag that names the system root for a step, "COMPILE" or "LINK".
func (l *language) sysroot(step string) string {
	flag, root := l.Var("COMPILE_OPTIONS_SYSROOT"), cmp.Or(l.Get("CMAKE_SYSROOT_"+step), l.Get("CMAKE_SYSROOT"))
	if flag == "" || root == "" {
		return ""
	}
	return " " + flag + l.p.shell.Quote(root)
}

// describe returns the compiler's description, which all directories that agree on it share.
func (l *language) describe() *action.Tool {
	if l.tool != nil {
		return l.tool
	}
	key := l.Name + "\n" + l.Var("COMPILER")
	l.tool = l.p.tools[key]
	if l.tool != nil {
		return l.tool
	}
	l.tool = &action.Tool{
		Language: l.Name, ID: l.Var("COMPILER_ID"), Version: l.Var("COMPILER_VERSION"), Path: l.Var("COMPILER"),
		MSVCStyle:   l.isMSVCStyle(),
		IncludeDirs: value.Split(l.Var("IMPLICIT_INCLUDE_DIRECTORIES")),
		LibraryDirs: value.Split(l.Var("IMPLICIT_LINK_DIRECTORIES")),
	}
	if l.Name == "CUDA" {
		l.tool.HostCompiler = cmp.Or(l.Var("HOST_COMPILER"), l.Var("HOST_LINK_LAUNCHER"))
		if l.Var("SIMULATE_ID") == "MSVC" {
			l.tool.HostCompiler = cmp.Or(l.Var("HOST_COMPILER"), "cl")
		}
	}
	if l.showsIncludes() {
		l.tool.IncludesPrefix = cmp.Or(l.VarOrGeneral("CL_SHOWINCLUDES_PREFIX"), "Note: including file: ")
	}
	l.p.tools[key] = l.tool
	return l.tool
}

func (l *language) depfileFlags() string { return l.Get("CMAKE_DEPFILE_FLAGS_" + l.Name) }

func (l *language) showsIncludes() bool {
	return l.Var("DEPFILE_FORMAT") == "msvc" || strings.Contains(l.depfileFlags(), "showIncludes")
}
