// Package options turns flags, profiles and presets into the values that a
// configure starts from, and follows what the project then does with them.
package options

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/presets"
	"ortbuild/internal/cmake/value"
)

// World is what resolving reads. It is the recording Host, so that an edited
// profile or another GPU leads to a new configure.
type World interface {
	interp.Files
	interp.Environment
	interp.Processes
}

// commandLine is the origin of a -D.
const commandLine = "command line"

// Setting is a cache value that a configure starts with.
type Setting struct {
	request.Define
	Origin *diag.Origin // names the flag it came from
}

// Resolved is a configuration with every flag mapped to CMake variables.
type Resolved struct {
	Settings []Setting
	// Env is what a preset and a platform's kit add to the environment; nil removes a variable.
	Env map[string]*string
	// KitEnv is the kit's part of that.
	KitEnv        map[string]string
	PresetSetsEnv bool
	// CMakePreset is the name of the preset as CMakePresets.json spells it, or "".
	CMakePreset string
	// Announcements explain the decisions taken. Every run shows them.
	Announcements []string
	CUDA          *Architectures
	// Relocatable is the flag; else the variable, if that is set; else the profile's setting.
	Relocatable bool

	profile       *Profile
	absentTargets []string
	linking       []Fixup // those with TestData
}

// Resolve maps a configuration's flags. From weakest to strongest: another
// folder's values, the preset, the platform, features, the other flags, -D; fix-ups only fill gaps.
func Resolve(world World, c request.Configuration) (*Resolved, error) {
	profile := &Profile{}
	if c.CMake == nil {
		var err error
		if profile, err = LoadProfile(world, c.SourceDir); err != nil {
			return nil, err
		}
	}
	r := &Resolved{profile: profile, Relocatable: c.Relocatable || profile.Relocatable}
	if text, _ := world.LookupEnv("ORTBUILD_RELOCATABLE"); text != "" {
		r.Relocatable = c.Relocatable || !value.IsOff(text)
	}
	for _, define := range c.Inherited {
		r.define(define, "--values-from")
	}
	for _, step := range []func(World, request.Configuration, *Profile) error{
		r.applyPreset, r.applyPlatform, r.applyFeatures, r.requireJDK, r.applyOpsConfig,
	} {
		if err := step(world, c, profile); err != nil {
			return nil, err
		}
	}
	r.applyPlainFlags(c)
	r.chooseCUDAArchitectures(world, c)
	for _, fixup := range profile.Fixups {
		if !c.NoFixups && fixup.appliesTo(r) {
			r.applyFixup(fixup)
		}
	}
	return r, nil
}

// Lookup returns the setting of a variable.
func (r *Resolved) Lookup(name string) (Setting, bool) {
	if i := slices.IndexFunc(r.Settings, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return r.Settings[i], true
	}
	return Setting{}, false
}

// Remedies returns the profile's hints for dependencies that cannot be fetched, by their names in lower case.
func (r *Resolved) Remedies() map[string]string { return r.profile.FetchHints }

func (r *Resolved) define(define request.Define, source string) {
	r.Settings = slices.DeleteFunc(r.Settings, func(s Setting) bool { return s.Name == define.Name })
	r.Settings = append(r.Settings, Setting{Define: define, Origin: diag.At(source, 0)})
}

func (r *Resolved) set(name, text, source string) {
	r.define(request.Define{Name: name, Value: text}, source)
}

func (r *Resolved) setAll(values Values, source string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		r.set(name, Text(values[name]), source)
	}
}

func (r *Resolved) announce(format string, args ...any) {
	r.Announcements = append(r.Announcements, fmt.Sprintf(format, args...))
}

func (r *Resolved) applyPreset(world World, c request.Configuration, profile *Profile) error {
	if c.Preset == "" {
		return nil
	}
	source := "--preset " + c.Preset
	file, err := presets.Load(world, c.SourceDir)
	if err != nil {
		return err
	}
	ofCMake := file.ConfigureNames()
	known := slices.Concat(ofCMake, slices.Collect(maps.Keys(profile.Presets)), profile.presetFileNames(world, c.SourceDir))
	name, found := spelledAs(c.Preset, known)
	selection, ofProfile := profile.Presets[name]
	switch {
	case len(known) == 0:
		return request.Usagef("unknown preset %q: this project has none; define some in CMakePresets.json or %s", c.Preset, ProfileFile)
	case !found:
		return request.Unknown("preset", c.Preset, known)
	case slices.Contains(ofCMake, name):
		return r.applyCMakePreset(world, c, file, name, source)
	case ofProfile:
		r.setAll(selection.Set, source)
		return selection.Set.check(source)
	case profile.PresetFiles.Variable == "":
		return diag.Errorf(diag.At(ProfileFile, 0), "[preset_files] needs a `variable`")
	default:
		r.set(profile.PresetFiles.Variable, name, source)
	}
	return nil
}

// spelledAs returns name if it is known, else the only known one that differs from it in letter case alone.
func spelledAs(name string, known []string) (string, bool) {
	alike := slices.DeleteFunc(distinct.Of(known), func(other string) bool { return !strings.EqualFold(other, name) })
	if len(alike) == 1 {
		return alike[0], true
	}
	return name, slices.Contains(alike, name)
}

func (r *Resolved) applyCMakePreset(world World, c request.Configuration, file *presets.File, name, source string) error {
	preset, err := file.Configure(name)
	if err != nil {
		return err
	}
	for _, define := range preset.Defines {
		// The file is looked for in the build folder first, and ortbuild's own is not the one that the preset means.
		if define.Name == "CMAKE_TOOLCHAIN_FILE" && c.CMake == nil && preset.BinaryDir != "" && define.Value != "" {
			inPreset := cmpath.Absolute(define.Value, preset.BinaryDir)
			if _, exists := world.Stat(inPreset); exists {
				define.Value = inPreset
			}
		}
		r.define(define, source)
	}
	r.Env, r.CMakePreset, r.PresetSetsEnv = preset.Env, name, len(preset.Env) > 0
	r.ApplyEnv(world)
	return nil
}

// ApplyEnv makes the preset's changes to an environment.
func (r *Resolved) ApplyEnv(world interp.Environment) {
	for variable, text := range r.Env {
		if text == nil {
			world.Unsetenv(variable)
		} else {
			world.Setenv(variable, *text)
		}
	}
}

func (p *Profile) presetFileNames(files interp.Files, sourceDir string) []string {
	if p.PresetFiles == nil {
		return nil
	}
	entries, _ := files.ReadDir(path.Join(sourceDir, p.PresetFiles.Folder)) // no folder, no presets
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name, ".cmake"); ok {
			names = append(names, name)
		}
	}
	return names
}

func (r *Resolved) applyFeatures(world World, c request.Configuration, profile *Profile) error {
	for _, feature := range c.Features {
		selection, mapped := profile.Features[feature]
		if !mapped && feature != "wasm" { // wasm is a platform first, and may need no options
			return request.Usagef("no profile says what --%s means for this project; pass its own option with -D, or add to %s:\n"+
				"  [feature.%s.set]\n  ITS_OPTION = \"ON\"", feature, ProfileFile, feature)
		}
		values, err := filled(selection.Set, world, c)
		if err = cmp.Or(selection.Set.check("--"+feature), err); err != nil {
			return err
		}
		r.setAll(values, "--"+feature)
	}
	return nil
}

func (r *Resolved) applyPlainFlags(c request.Configuration) {
	if c.BuildType != "" {
		r.set("CMAKE_BUILD_TYPE", c.BuildType, "--config")
	}
	if c.Toolchain != "" {
		r.set("CMAKE_TOOLCHAIN_FILE", c.Toolchain, "--toolchain")
	}
	if c.CUDAArch != "" {
		r.set(cudaArchitectures, architectureList(c.CUDAArch), "--cuda-arch")
	}
	if c.ROCmArch != "" {
		r.giveROCmArchitectures(c.ROCmArch)
	}
	for _, define := range c.Defines {
		r.define(define, commandLine)
	}
}
