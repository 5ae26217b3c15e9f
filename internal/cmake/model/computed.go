package model

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/cmake/value"
)

// IsTargetName reports whether name has only the characters that the names of targets and aliases may have.
func IsTargetName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("_.:+-", r)
	})
}

// AliasProperty returns ALIASED_TARGET or ALIAS_GLOBAL of a target that was found under the name used.
func AliasProperty(used string, target *Target, property string) (string, bool) {
	switch {
	case used == target.Name:
		return "", false
	case property == "ALIASED_TARGET":
		return target.Name, true
	case property == "ALIAS_GLOBAL":
		return trueOrFalse(target.Dir.Project.IsGlobalName(used)), true
	}
	return "", false
}

// Computed returns a property that is not stored but follows from the target's other fields.
func (t *Target) Computed(property string) (string, bool) {
	switch property {
	case "NAME":
		return t.Name, true
	case "TYPE":
		return string(t.Type), true
	case "IMPORTED":
		return trueOrFalse(t.Imported), true
	case "IMPORTED_GLOBAL":
		return trueOrFalse(t.Global), true
	case "SOURCE_DIR":
		return t.Dir.SourceDir, true
	case "BINARY_DIR":
		return t.Dir.BinaryDir, true
	case "MANUALLY_ADDED_DEPENDENCIES":
		return JoinEntries(t.Dependencies), len(t.Dependencies) > 0
	case "HEADER_SETS":
		return t.fileSetNames("HEADERS", "INTERFACE"), true
	case "INTERFACE_HEADER_SETS":
		return t.fileSetNames("HEADERS", "PRIVATE"), true
	case "CXX_MODULE_SETS":
		return t.fileSetNames(CXXModules, "INTERFACE"), true
	case "INTERFACE_CXX_MODULE_SETS":
		return t.fileSetNames(CXXModules, "PRIVATE"), true
	}
	if set, dirs := t.FileSetOfProperty(property); set != nil && dirs {
		return JoinEntries(set.BaseDirs), true
	} else if set != nil {
		return JoinEntries(set.Files), true
	}
	return "", false
}

// FileSetOfProperty returns the file set that HEADER_SET[_name] or, with dirs set, HEADER_DIRS[_name] is about. CXX_MODULE_ does the same.
func (t *Target) FileSetOfProperty(property string) (set *FileSet, dirs bool) {
	setType := Headers
	rest, found := strings.CutPrefix(property, "HEADER_")
	if !found {
		setType = CXXModules
		rest, found = strings.CutPrefix(property, "CXX_MODULE_")
	}
	part, name, _ := strings.Cut(rest, "_")
	if !found || part != "SET" && part != "DIRS" {
		return nil, false
	}
	return t.FileSet(cmp.Or(name, setType)), part == "DIRS"
}

func (t *Target) fileSetNames(setType, exceptVisibility string) string {
	var names []string
	for _, set := range t.FileSets {
		if set.Type == setType && set.Visibility != exceptVisibility {
			names = append(names, set.Name)
		}
	}
	return value.Join(names)
}

// JoinEntries returns the pieces of a property as one list.
func JoinEntries(entries []Entry) string {
	texts := make([]string, len(entries))
	for i, entry := range entries {
		texts[i] = entry.Text
	}
	return value.Join(texts)
}

func trueOrFalse(truth bool) string {
	if truth {
		return "TRUE"
	}
	return "FALSE"
}

// HasImportLibrary reports whether others link to the target through a separate
// file, as on Windows. The target's directory must be finished.
func (t *Target) HasImportLibrary() bool {
	return t.Dir.Get("CMAKE_IMPORT_LIBRARY_SUFFIX") != "" &&
		(t.Type == SharedLibrary || t.Type == Executable && t.Props.Bool("ENABLE_EXPORTS"))
}

// IsFramework reports whether the target is an Apple framework. Its directory must be finished.
func (t *Target) IsFramework() bool {
	return (t.Type == SharedLibrary || t.Type == StaticLibrary) && t.Props.Bool("FRAMEWORK") && value.IsOn(t.Dir.Get("APPLE"))
}

// BundleDir returns the framework or bundle folder that holds the target's main file, or "" if it is in none.
func (t *Target) BundleDir(mainFile string) string {
	extension := t.Props.Get("BUNDLE_EXTENSION")
	switch {
	case !value.IsOn(t.Dir.Get("APPLE")):
		return ""
	case t.IsFramework():
		extension = cmp.Or(extension, "framework")
	case t.Type == Executable && t.Props.Bool("MACOSX_BUNDLE"):
		extension = cmp.Or(extension, "app")
	case t.Type == ModuleLibrary && t.Props.Bool("BUNDLE") && t.Props.Bool("XCTEST"):
		extension = cmp.Or(extension, "xctest")
	case t.Type == ModuleLibrary && t.Props.Bool("BUNDLE"):
		extension = cmp.Or(extension, "bundle")
	default:
		return ""
	}
	for folder := mainFile; folder != path.Dir(folder); folder = path.Dir(folder) {
		if strings.HasSuffix(folder, "."+extension) {
			return folder
		}
	}
	return ""
}
