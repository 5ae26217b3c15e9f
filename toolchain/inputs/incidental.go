package inputs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// What a tool reads only because it is a process on this system is no input. These are the rules.

// isSystemRuntime reports whether a file is the dynamic loader, the C library, or one that those read for any program.
func isSystemRuntime(file string) bool {
	name := path.Base(file)
	stem, _, shared := strings.Cut(name, ".so")
	family, _, _ := strings.Cut(stem, "-") // as in libc-2.28.so
	switch {
	case isLocaleData(file), strings.Contains(file, "/etc/ld.so."):
		return true
	case path.Dir(file) == "/etc":
		return slices.Contains([]string{"nsswitch.conf", "passwd", "group"}, name)
	case !shared || name == family+".so": // that one is for linkers
		return false
	}
	return strings.HasPrefix(stem, "libnss_") || strings.HasPrefix(stem, "ld-") || stem == "ld64" ||
		slices.Contains([]string{"libc", "libm", "libdl", "libpthread", "librt", "libutil"}, family) && strings.Trim(stem[len(family):], "-.0123456789") == ""
}

// isLocaleData reports whether a file serves to translate messages, convert text or tell the local time.
func isLocaleData(file string) bool {
	return file == "/etc/localtime" || file == "/etc/locale.alias" || slices.ContainsFunc([]string{"/share/locale", "/lib/locale", "/gconv", "/share/zoneinfo"},
		func(dir string) bool {
			return strings.Contains(file+"/", dir+"/") || strings.Contains(file, dir+"-langpack")
		})
}

func (t *tools) Incidental(a *action.Action, read observe.Read) bool {
	file, name := read.Path, path.Base(read.Path)
	temporary := Absolute("/", cmp.Or(proc.Getenv(t.View.Env(), "TMPDIR"), "/tmp"))
	switch {
	case isSystemRuntime(file), file == temporary:
		return true
	case a.Kind == action.Archive: // it loads its plugins even where it has no use for them
		return !t.hasIntermediateCode(a) && t.sampleConsults(a, file)
	case read.Existed():
		return false
	case path.Dir(file) == temporary:
		return true
	case a.Kind == action.Link && file == a.Dir+"/"+name && strings.HasPrefix(name, "-l"): // GNU ld tries its flags as paths, to compare them with its output
		return true
	case isNvcc(a.Tool): // it keeps its temporary files beside the object, and has the dynamic loader search the working folder
		return paths.Within(file, path.Dir(a.Outputs[0])) || paths.Within(file, a.Dir) && strings.Contains(name, ".so")
	}
	return false
}

// sampleConsults reports whether the archiver looks at a file when it makes any index at all.
func (t *tools) sampleConsults(a *action.Action, file string) bool {
	file = firstMissing(file)
	return slices.ContainsFunc(a.Commands, func(command action.Command) bool {
		return isRun(command) && archiverName().MatchString(programName(command.Args[0])) &&
			slices.ContainsFunc(t.installationOf(archiverSample(command.Args[0], true)).facts,
				func(f *observe.Fact) bool { return f.Subject.Name == file })
	})
}
