// Package request is what a user asks for, as the command line hands it to the
// orchestrator. Paths in it are absolute.
package request

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
)

// Configuration says what to build. Two equal ones give the same build.
// Its JSON form is stored in build folders: add fields, but rename none.
type Configuration struct {
	SourceDir string `json:"source,omitempty"` // "" is the working folder
	BuildDir  string `json:"-"`                // "" is out/NAME

	Defines     []Define          `json:"defines,omitempty"`
	Inherited   []Define          `json:"inherited,omitempty"` // another folder's values, which every flag overrides
	Preset      string            `json:"preset,omitempty"`
	BuildType   string            `json:"config,omitempty"`
	Features    []string          `json:"features,omitempty"` // of FeatureNames, in that order
	CUDAArch    string            `json:"cuda_arch,omitempty"`
	ROCmArch    string            `json:"rocm_arch,omitempty"`
	Platform    string            `json:"platform,omitempty"`
	Toolchain   string            `json:"toolchain,omitempty"`
	OpsConfig   string            `json:"ops_config,omitempty"`
	Deps        map[string]string `json:"deps,omitempty"` // name to source folder
	Relocatable bool              `json:"relocatable,omitempty"`
	NoFixups    bool              `json:"no_fixups,omitempty"`

	// CMake is set when the request came in CMake's own command line.
	CMake *CMakeMode `json:"cmake,omitempty"`
	Fresh bool       `json:"-"`
}

// CMakeMode is what only CMake's command line can ask for. In this mode the
// folder's CMakeCache.txt is kept from run to run and no profile is used.
type CMakeMode struct {
	CacheScripts []string `json:"-"` // -C
	Undefine     []string `json:"-"` // -U patterns
	// Rerun asks for a configure even when nothing changed.
	Rerun bool `json:"-"`
	// TolerateWarnings switches COMPILE_WARNING_AS_ERROR off until the next Rerun.
	TolerateWarnings bool `json:"-"`
	// Graphviz is a file to draw the targets in, or "".
	Graphviz string `json:"-"`
	// BuildType is the configuration that a folder of a multi-configuration generator is to build from now on.
	BuildType string `json:"-"`
}

// FeatureNames are the flags that a profile maps to a project's own options.
func FeatureNames() []string { return []string{"cuda", "java", "python", "rocm", "wasm"} }

// BuildTypes are the standard values of CMAKE_BUILD_TYPE.
func BuildTypes() []string { return []string{"Debug", "Release", "RelWithDebInfo", "MinSizeRel"} }

// BuildType returns a standard build type in its usual letter case, and any other as it is.
func BuildType(text string) string {
	for _, standard := range BuildTypes() {
		if strings.EqualFold(text, standard) {
			return standard
		}
	}
	return text
}

// RepeatsFolder reports whether c only names a build folder, which asks for
// what that folder was last given.
func (c Configuration) RepeatsFolder() bool {
	return c.BuildDir != "" && c.SourceDir == "" && c.CMake == nil && len(c.Args()) == 0
}

// Args returns the option flags that stand for c, less its folders.
func (c Configuration) Args() []string {
	var args []string
	for _, flag := range [][2]string{
		{"preset", c.Preset}, {"config", c.BuildType}, {"platform", c.Platform}, {"toolchain", c.Toolchain},
		{"cuda-arch", c.CUDAArch}, {"rocm-arch", c.ROCmArch}, {"ops-config", c.OpsConfig},
	} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0], flag[1])
		}
	}
	for _, feature := range c.Features {
		args = append(args, "--"+feature)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Deps)) {
		args = append(args, "--dep", name+"="+c.Deps[name])
	}
	if c.Relocatable {
		args = append(args, "--relocatable")
	}
	if c.NoFixups {
		args = append(args, "--no-fixups")
	}
	for _, define := range slices.Concat(c.Inherited, c.Defines) {
		args = append(args, "-D"+define.String())
	}
	return args
}

// ArgsFrom is Args with the source folder, as typed in workDir. Paths below it
// are relative, so that the flags serve in another checkout too.
func (c Configuration) ArgsFrom(workDir string) []string {
	c.Toolchain, c.OpsConfig = strings.TrimPrefix(c.Toolchain, workDir+"/"), strings.TrimPrefix(c.OpsConfig, workDir+"/")
	if c.SourceDir == "" || c.SourceDir == workDir {
		return c.Args()
	}
	return append([]string{"-S", strings.TrimPrefix(c.SourceDir, workDir+"/")}, c.Args()...)
}

// Define is one -D.
type Define struct {
	Name  string `json:"name"`
	Type  string `json:"type,omitempty"`
	Value string `json:"value"`
}

// ParseDefine reads NAME[:TYPE]=VALUE. As under CMake, the value loses its
// trailing blanks and one pair of single quotes around it.
func ParseDefine(text string) (Define, error) {
	left, value, found := strings.Cut(text, "=")
	name, entryType, _ := strings.Cut(left, ":")
	if !found || name == "" {
		return Define{}, Usagef("-D%s needs the form -DNAME=VALUE or -DNAME:TYPE=VALUE", text)
	}
	if trimmed := strings.TrimRight(value, " \t\r"); trimmed != "" {
		value = trimmed
	}
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		value = value[1 : len(value)-1]
	}
	return Define{Name: strings.Trim(name, `"`), Type: strings.ToUpper(entryType), Value: value}, nil
}

func (d Define) String() string {
	if d.Type == "" {
		return d.Name + "=" + d.Value
	}
	return d.Name + ":" + d.Type + "=" + d.Value
}

// Settings say how to work. They never change what is built.
type Settings struct {
	WorkDir string
	Env     []string
	// Program is the path of this binary.
	Program string

	Jobs      int   // 0 is one for each processor
	Memory    int64 // bytes; 0 is what the machine has
	KeepGoing bool

	CacheDir    string // "" is the user's cache folder
	CacheSize   int64  // bytes; 0 is the store's default
	VerifyCache bool
	AuditInputs bool

	Mirror  string
	Offline bool
	Locked  bool

	Remote Remote
}

// UsageError is a request that is wrong in itself. It ends the program with status 2.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }

// Usagef returns a *UsageError.
func Usagef(format string, args ...any) error {
	return &UsageError{Message: fmt.Sprintf(format, args...)}
}

// Unknown returns the usage error for a name that is none of the known ones.
func Unknown(kind, name string, known []string) error {
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	guess := ""
	if nearest := diag.Nearest(name, known); nearest != "" {
		guess = fmt.Sprintf(" (did you mean %s?)", nearest)
	}
	return Usagef("unknown %s %q%s; known: %s", kind, name, guess, strings.Join(known, ", "))
}
