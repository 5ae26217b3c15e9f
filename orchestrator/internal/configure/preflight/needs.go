package preflight

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/configure/options"
)

// Lack is a header or a library of a need that is not where the compilers look.
type Lack struct {
	options.Need
	Header, Library string // one of them
}

// Diagnostic says what is missing and how to get it.
func (l Lack) Diagnostic() *diag.Diagnostic {
	return diag.Errorf(nil, "%s is missing: --%s needs %s, which the compiler does not find", l.Name, l.Feature, cmp.Or(l.Header, "the library "+l.Library)).
		WithHint("%s", cmp.Or(l.Hint, "install it, or add its folders to CPATH and LIBRARY_PATH"))
}

// Lacks looks for a need's files in the folders of a directory's compilers, in those that flags and the
// environment add, and below the prefixes that the user gave. A project may know of more.
func Lacks(need options.Need, dir *model.Directory, world interp.Searcher) []Lack {
	includes, libraries := searchFolders(dir, world)
	within := func(folders []string, names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return world.Exists(path.Join(filepath.ToSlash(folder), name)) })
		})
	}
	var lacks []Lack
	for _, header := range need.Headers {
		if !within(includes, header) {
			lacks = append(lacks, Lack{Need: need, Header: header})
		}
	}
	for _, library := range need.Libraries {
		if !within(libraries, libraryFiles(library)...) {
			lacks = append(lacks, Lack{Need: need, Library: library})
		}
	}
	return lacks
}

func libraryFiles(name string) []string {
	stem := "lib" + name
	return []string{stem + ".so", stem + ".a", stem + ".dylib", stem + ".tbd", stem + ".dll.a", name + ".lib"}
}

func searchFolders(dir *model.Directory, world interp.Searcher) (includes, libraries []string) {
	getenv := func(name string) string {
		text, _ := world.Machine.LookupEnv(name)
		return text
	}
	config := "_" + strings.ToUpper(dir.Get("CMAKE_BUILD_TYPE"))
	flags := []string{getenv("NVCC_PREPEND_FLAGS"), getenv("NVCC_APPEND_FLAGS")}
	for _, kind := range []string{"C", "CXX", "CUDA", "EXE_LINKER", "SHARED_LINKER", "MODULE_LINKER"} {
		prefix := "CMAKE_" + kind + "_"
		flags = append(flags, dir.Get(prefix+"FLAGS"), dir.Get(prefix+"FLAGS"+config))
		for _, name := range []string{"IMPLICIT", "TOOLKIT", "STANDARD"} {
			includes = append(includes, value.Split(dir.Get(prefix+name+"_INCLUDE_DIRECTORIES"))...)
			libraries = append(libraries, value.Split(dir.Get(prefix+name+"_LINK_DIRECTORIES"))...)
		}
	}
	// Any folder in a flag counts, however the flag is spelled or passed on.
	for _, word := range shell.POSIX.Words(strings.Join(flags, " ")) {
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ',' || r == '=' }) {
			for _, flag := range []string{"-I", "-L", "-isystem", "-idirafter", "/I", "/LIBPATH:"} {
				if folder := strings.TrimPrefix(part, flag); filepath.IsAbs(folder) {
					includes, libraries = append(includes, folder), append(libraries, folder)
				}
			}
		}
	}
	for _, name := range []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "INCLUDE"} {
		includes = append(includes, filepath.SplitList(getenv(name))...)
	}
	libraries = slices.Concat(libraries, filepath.SplitList(getenv("LIBRARY_PATH")), filepath.SplitList(getenv("LIB")), []string{"/usr/local/lib"})
	for _, prefix := range slices.Concat(value.Split(dir.Get("CMAKE_PREFIX_PATH")), filepath.SplitList(getenv("CMAKE_PREFIX_PATH")), value.Split(dir.Get("CUDAToolkit_ROOT"))) {
		includes, libraries = append(includes, prefix+"/include"), append(libraries, prefix+"/lib", prefix+"/lib64")
	}
	return includes, libraries
}
