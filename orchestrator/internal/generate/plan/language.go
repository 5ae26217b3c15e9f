package plan

import (
	"cmp"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/cmake/value"
)

// language is one language as one directory sees it.
type language struct {
	*directory
	name string
	// home is where the language was enabled if this directory does not see that, and else the directory itself.
	home   *directory
	tool   *action.Tool
	naming *objectNaming
}

func (d *directory) lang(name string) *language {
	l := d.languages[name]
	if l != nil {
		return l
	}
	l = &language{directory: d, name: name, home: d}
	d.languages[name] = l
	if rule := "CMAKE_" + name + "_COMPILE_OBJECT"; d.Get(rule) == "" {
		for _, other := range d.Project.Directories {
			if other.Get(rule) != "" {
				l.home = d.p.dir(other)
				break
			}
		}
	}
	return l
}

// get returns CMAKE_<LANG>_<name>.
func (l *language) get(name string) string { return l.Get("CMAKE_" + l.name + "_" + name) }

func (l *language) lookup(name string) (string, bool) {
	return l.Lookup("CMAKE_" + l.name + "_" + name)
}

// shared returns CMAKE_<LANG>_<name> if it is defined, and else CMAKE_<name>.
func (l *language) shared(name string) string {
	if text, ok := l.lookup(name); ok {
		return text
	}
	return l.Get("CMAKE_" + name)
}

// options returns the list CMAKE_<LANG>_COMPILE_OPTIONS_<feature>.
func (l *language) options(feature string) []string {
	return value.Split(l.get("COMPILE_OPTIONS_" + feature))
}

func (l *language) isMSVCStyle() bool {
	id := l.get("COMPILER_ID")
	return id == "MSVC" || l.get("COMPILER_FRONTEND_VARIANT") == "MSVC" && id != "NVIDIA"
}

// compiler returns the text that starts the compiler, with the flags that select its target.
func (l *language) compiler() string {
	quote := l.p.shell.Quote
	text := quote(l.get("COMPILER")) + " " + l.get("COMPILER_ARG1")
	for _, setting := range [][2]string{
		{"TARGET", l.get("COMPILER_TARGET")},
		{"EXTERNAL_TOOLCHAIN", l.get("COMPILER_EXTERNAL_TOOLCHAIN")},
	} {
		if flag := l.get("COMPILE_OPTIONS_" + setting[0]); flag != "" && setting[1] != "" {
			text += " " + flag + quote(setting[1])
		}
	}
	return text
}

// sysroot returns the flag that names the system root for a step, "COMPILE" or "LINK".
func (l *language) sysroot(step string) string {
	flag, root := l.get("COMPILE_OPTIONS_SYSROOT"), cmp.Or(l.Get("CMAKE_SYSROOT_"+step), l.Get("CMAKE_SYSROOT"))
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
	key := l.name + "\n" + l.get("COMPILER")
	if l.tool = l.p.tools[key]; l.tool != nil {
		return l.tool
	}
	l.tool = &action.Tool{
		Language: l.name, ID: l.get("COMPILER_ID"), Version: l.get("COMPILER_VERSION"), Path: l.get("COMPILER"),
		MSVCStyle:   l.isMSVCStyle(),
		IncludeDirs: value.Split(l.get("IMPLICIT_INCLUDE_DIRECTORIES")),
		LibraryDirs: value.Split(l.get("IMPLICIT_LINK_DIRECTORIES")),
	}
	if l.name == "CUDA" {
		l.tool.HostCompiler = cmp.Or(l.get("HOST_COMPILER"), l.get("HOST_LINK_LAUNCHER"))
	}
	if l.showsIncludes() {
		l.tool.IncludesPrefix = cmp.Or(l.shared("CL_SHOWINCLUDES_PREFIX"), "Note: including file: ")
	}
	l.p.tools[key] = l.tool
	return l.tool
}

func (l *language) depfileFlags() string { return l.Get("CMAKE_DEPFILE_FLAGS_" + l.name) }

func (l *language) showsIncludes() bool {
	return l.get("DEPFILE_FORMAT") == "msvc" || strings.Contains(l.depfileFlags(), "showIncludes")
}

func (l *language) implicitLinkDirs() map[string]bool {
	platform := l.list("CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES")
	dirs := value.Join(platform) + ";" + l.get("IMPLICIT_LINK_DIRECTORIES")
	if arch := l.Get("CMAKE_LIBRARY_ARCHITECTURE"); arch != "" {
		for _, dir := range platform {
			dirs += ";" + dir + "/" + arch
		}
	}
	return l.p.dirSet(dirs)
}
