// Package pkgconfig holds cmake_pkg_config, which reads .pc files without pkg-config.
package pkgconfig

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Commands["cmake_pkg_config"] = form.Table{
		"EXTRACT": form.Of(1, form.Many, "<package> [<version>] [<option>...]", extract).Fatal(),
	}.Run
}

const prefix = "CMAKE_PKG_CONFIG_"

// query is one call.
type query struct {
	*interp.Call
	options interp.Parsed
	mode    string // ENV_MODE
}

func extract(call *interp.Call, args []string) error {
	q := query{Call: call, options: interp.Keywords{
		Flags:  "REQUIRED EXACT QUIET",
		Single: "STRICTNESS ENV_MODE DISABLE_UNINSTALLED PC_SYSROOT_DIR TOP_BUILD_DIR ALLOW_SYSTEM_INCLUDES ALLOW_SYSTEM_LIBS",
		Multi:  "PC_LIBDIR PC_PATH SYSTEM_INCLUDE_DIRS SYSTEM_LIBRARY_DIRS",
	}.Parse(args[1:])}
	q.mode = cmp.Or(q.options.Value("ENV_MODE"), "PKGCONF")
	strictness := cmp.Or(q.options.Value("STRICTNESS"), "PERMISSIVE")
	switch {
	case len(q.options.Rest) > 1:
		return fmt.Errorf("unexpected argument %q", q.options.Rest[1])
	case !slices.Contains([]string{"FDO", "PKGCONF", "IGNORE"}, q.mode):
		return errors.New("ENV_MODE is FDO, PKGCONF or IGNORE")
	case !slices.Contains([]string{"STRICT", "PERMISSIVE", "BEST_EFFORT"}, strictness):
		return errors.New("STRICTNESS is STRICT, PERMISSIVE or BEST_EFFORT")
	}
	q.readEnvironment()
	fields, err := q.load(args[0], strictness)
	switch {
	case err == nil:
		q.publish(fields)
	case q.options.Has("REQUIRED"):
		return err
	case !q.options.Has("QUIET"):
		q.Warnf("cmake_pkg_config: %v", err)
	}
	return nil
}

// readEnvironment keeps pkg-config's settings in the cache, as defaults for this call and later ones.
func (q query) readEnvironment() {
	keep := func(name, text string) {
		if _, defined := q.Lookup(prefix + name); !defined && text != "" {
			q.SetCache(prefix+name, text, "STRING", "Taken from the environment for cmake_pkg_config.", false)
		}
	}
	folders := func(variables ...string) string {
		var all []string
		for _, variable := range variables {
			text, _ := q.Host.LookupEnv(variable)
			all = append(all, filepath.SplitList(text)...)
		}
		return value.Join(all)
	}
	if q.mode == "IGNORE" {
		return
	}
	for name, variable := range map[string]string{
		"PC_LIB_DIRS": "LIBDIR", "PC_PATH": "PATH", "SYSROOT_DIR": "SYSROOT_DIR", "TOP_BUILD_DIR": "TOP_BUILD_DIR",
		"SYS_INCLUDE_DIRS": "SYSTEM_INCLUDE_PATH", "SYS_LIB_DIRS": "SYSTEM_LIBRARY_PATH",
	} {
		keep(name, folders("PKG_CONFIG_"+variable))
	}
	for name, variable := range map[string]string{
		"DISABLE_UNINSTALLED": "DISABLE_UNINSTALLED", "ALLOW_SYS_INCLUDES": "ALLOW_SYSTEM_CFLAGS", "ALLOW_SYS_LIBS": "ALLOW_SYSTEM_LIBS",
	} {
		if _, defined := q.Host.LookupEnv("PKG_CONFIG_" + variable); defined {
			keep(name, "ON")
		}
	}
	if q.mode == "PKGCONF" {
		keep("PKGCONF_INCLUDES", folders("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"))
		keep("PKGCONF_LIB_DIRS", folders("LIBRARY_PATH"))
	}
}

// setting returns the values of a keyword, or else those of the variable that is its default.
func (q query) setting(keyword, variable string) []string {
	if q.options.Has(keyword) || q.mode == "IGNORE" {
		return q.options.Values(keyword)
	}
	return q.List(prefix + variable)
}

func (q query) isOn(keyword, variable string) bool {
	return q.mode == "IGNORE" && !q.options.Has(keyword) || value.IsOn(value.Join(q.setting(keyword, variable)))
}

// systemFolders is setting for folders that the system's pkg-config knows under a name, and that are otherwise the usual ones.
func (q query) systemFolders(keyword, variable, name string, usual ...string) []string {
	if given := q.setting(keyword, variable); len(given) > 0 || q.mode == "IGNORE" {
		return given
	}
	machine := interp.Searcher{Machine: q.Host}
	if program := machine.FindProgram([]string{"pkgconf", "pkg-config"}); program != "" {
		if answer := machine.Output(program, "--variable", name, "pkg-config"); answer != "" {
			return filepath.SplitList(answer)
		}
	}
	return usual
}

func (q query) load(name, strictness string) (map[string]string, error) {
	folders := slices.Concat(q.setting("PC_PATH", "PC_PATH"),
		q.systemFolders("PC_LIBDIR", "PC_LIB_DIRS", "pc_path", "/usr/lib/pkgconfig", "/usr/share/pkgconfig"))
	var candidates []string
	for _, folder := range folders {
		if !q.isOn("DISABLE_UNINSTALLED", "DISABLE_UNINSTALLED") {
			candidates = append(candidates, q.BinaryPath(folder+"/"+name+"-uninstalled.pc"))
		}
		candidates = append(candidates, q.BinaryPath(folder+"/"+name+".pc"))
	}
	if strings.HasSuffix(name, ".pc") {
		candidates = []string{q.BinaryPath(name)}
	}
	at := slices.IndexFunc(candidates, q.Exists)
	if at < 0 {
		return nil, fmt.Errorf("there is no package %s in %s", name, strings.Join(folders, ", "))
	}
	file := candidates[at]
	text, err := q.Host.ReadFile(file)
	if err != nil {
		return nil, err
	}
	variables := map[string]string{
		"pcfiledir": path.Dir(file), "pc_path": strings.Join(folders, string(filepath.ListSeparator)),
		"pc_sysrootdir": cmp.Or(value.Join(q.setting("PC_SYSROOT_DIR", "SYSROOT_DIR")), "/"),
	}
	if top := q.setting("TOP_BUILD_DIR", "TOP_BUILD_DIR"); len(top) > 0 {
		variables["pc_top_builddir"] = top[0]
	}
	fields, err := parseFile(string(text), variables, strictness)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid: %w", file, err)
	}
	if wanted := strings.Join(q.options.Rest, ""); !satisfies(fields["Version"], wanted, q.options.Has("EXACT")) {
		return nil, fmt.Errorf("%s has the version %q, which does not meet %q", name, fields["Version"], wanted)
	}
	return fields, nil
}

func (q query) publish(fields map[string]string) {
	for _, name := range []string{"Name", "Description", "Version"} {
		q.Set(prefix+strings.ToUpper(name), fields[name])
	}
	for _, name := range []string{"Conflicts", "Provides", "Requires", "Requires.private"} {
		q.Set(prefix+strings.ToUpper(value.CIdentifier(name)), value.Join(packageNames(fields[name])))
	}
	hidden := q.systemFlags()
	for ending, suffix := range map[string]string{"": "", ".private": "_PRIVATE"} {
		q.publishFlags(fields["Cflags"+ending], hidden, "CFLAGS"+suffix, map[string]string{"-I": "INCLUDES" + suffix, "": "COMPILE_OPTIONS" + suffix})
		q.publishFlags(fields["Libs"+ending], hidden, "LIBS"+suffix,
			map[string]string{"-L": "LIBDIRS" + suffix, "-l": "LIBNAMES" + suffix, "": "LINK_OPTIONS" + suffix})
	}
}

// systemFlags returns the -I and -L flags that are left out because the compiler has those folders anyway.
func (q query) systemFlags() []string {
	var flags []string
	add := func(flag, more string, folders []string) {
		if q.mode == "PKGCONF" {
			folders = append(folders, q.List(prefix+more)...)
		}
		for _, folder := range folders {
			flags = append(flags, flag+folder)
		}
	}
	if !q.isOn("ALLOW_SYSTEM_INCLUDES", "ALLOW_SYS_INCLUDES") {
		add("-I", "PKGCONF_INCLUDES", q.systemFolders("SYSTEM_INCLUDE_DIRS", "SYS_INCLUDE_DIRS", "pc_system_includedirs", "/usr/include"))
	}
	if !q.isOn("ALLOW_SYSTEM_LIBS", "ALLOW_SYS_LIBS") {
		add("-L", "PKGCONF_LIB_DIRS", q.systemFolders("SYSTEM_LIBRARY_DIRS", "SYS_LIB_DIRS", "pc_system_libdirs", "/usr/lib"))
	}
	return flags
}

// publishFlags sets the variable whole to a field's flags, and sorts them into the variables of kinds, by how they start.
func (q query) publishFlags(field string, hidden []string, whole string, kinds map[string]string) {
	root := value.Join(q.setting("PC_SYSROOT_DIR", "SYSROOT_DIR"))
	var all []string
	sorted := map[string][]string{}
	for rest := strings.TrimSpace(field); rest != ""; {
		_, after, _ := shell.POSIX.Cut(rest)
		flag := rest[:len(rest)-len(after)] // as written, with its quotes
		rest = strings.TrimSpace(after)
		kind := flag[:min(2, len(flag))]
		if kinds[kind] == "" {
			kind = ""
		}
		if kind == "-I" || kind == "-L" {
			flag = kind + root + flag[2:]
		}
		if !slices.Contains(hidden, flag) {
			all, sorted[kind] = append(all, flag), append(sorted[kind], flag)
		}
	}
	q.Set(prefix+whole, strings.Join(all, " "))
	for kind, name := range kinds {
		q.Set(prefix+name, value.Join(sorted[kind]))
	}
}
