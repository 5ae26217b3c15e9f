package kits

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Toolset is CMAKE_GENERATOR_TOOLSET, which -T and a preset's toolset set: the compilers that an IDE is to use.
type Toolset struct {
	Name    string // such as v143 or ClangCL
	Version string // of Visual C++, such as 14.38
	CUDA    string // the toolkit's version or folder
}

// ParseToolset reads NAME,KEY=VALUE,... It passes over the keys that choose only how an IDE works.
func ParseToolset(text string) (toolset Toolset, err error) {
	for field := range strings.SplitSeq(text, ",") {
		switch key, setting, assigned := strings.Cut(field, "="); {
		case !assigned:
			toolset.Name = key
		case key == "version":
			toolset.Version = setting
		case key == "cuda":
			toolset.CUDA = strings.TrimSuffix(filepath.ToSlash(setting), "/")
		case key != "host" && key != "buildsystem":
			err = fmt.Errorf("ortbuild does not support %s= in the toolset %q", key, text)
		}
	}
	return toolset, err
}

// IsClangCL reports whether the toolset is Visual Studio's Clang.
func (t Toolset) IsClangCL() bool { return strings.EqualFold(t.Name, "ClangCL") }

// CUDAIsFolder reports whether CUDA names a folder and not a version.
func (t Toolset) CUDAIsFolder() bool { return strings.Trim(t.CUDA, "0123456789.") != "" }

// studioArguments returns what makes vcvarsall.bat set up this toolset and not its newest.
func (t Toolset) studioArguments() []string {
	switch {
	case t.Version != "":
		return []string{"-vcvars_ver=" + t.Version}
	case t.Name == "v140" || t.Name == "v141" || t.Name == "v142": // v143 spans 14.3 and 14.4
		return []string{"-vcvars_ver=14." + t.Name[3:]}
	}
	return nil
}
