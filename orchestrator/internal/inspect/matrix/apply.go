package matrix

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/value"
)

// Apply returns base with the cell's choices made. An empty value of a flag's axis leaves that flag out.
func (c Cell) Apply(base request.Configuration, workDir string) (request.Configuration, error) {
	config := base
	config.Defines = slices.Clone(base.Defines)
	switches := map[string]bool{"relocatable": base.Relocatable, "no-fixups": base.NoFixups}
	for _, feature := range request.FeatureNames() {
		switches[feature] = slices.Contains(base.Features, feature)
	}
	file := func(name string) string {
		if name == "" || filepath.IsAbs(name) {
			return name
		}
		return path.Join(workDir, name)
	}
	for _, choice := range c {
		_, isSwitch := switches[choice.Axis]
		switch {
		case isSwitch && !value.IsOn(choice.Value) && !value.IsOff(choice.Value):
			return config, request.Usagef("axis %s takes ON and OFF, not %q", choice.Axis, choice.Value)
		case isSwitch:
			switches[choice.Axis] = value.IsOn(choice.Value)
		case choice.Axis == "preset":
			config.Preset = choice.Value
		case choice.Axis == "config":
			config.BuildType = request.BuildType(choice.Value)
		case choice.Axis == "platform":
			config.Platform = strings.ToLower(choice.Value)
		case choice.Axis == "cuda-arch":
			config.CUDAArch = choice.Value
		case choice.Axis == "rocm-arch":
			config.ROCmArch = choice.Value
		case choice.Axis == "toolchain":
			config.Toolchain = file(choice.Value)
		case choice.Axis == "ops-config":
			config.OpsConfig = file(choice.Value)
		default:
			define, err := request.ParseDefine(choice.String())
			if err != nil {
				return config, err
			}
			config.Defines = append(config.Defines, define)
		}
	}
	config.Relocatable, config.NoFixups = switches["relocatable"], switches["no-fixups"]
	config.Features = slices.DeleteFunc(request.FeatureNames(), func(feature string) bool { return !switches[feature] })
	return config, nil
}

// Name is short and says what was chosen: "token_api_only-Debug-cuda-USE_X=ON".
func (c Cell) Name() string {
	var parts []string
	for _, choice := range c {
		switch {
		case slices.Contains([]string{"preset", "config", "platform"}, choice.Axis):
			parts = append(parts, choice.Value)
		case !slices.Contains(request.FeatureNames(), choice.Axis):
			parts = append(parts, choice.String())
		case value.IsOn(choice.Value):
			parts = append(parts, choice.Axis)
		}
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-"), "default")
}

// Unnamed returns, as NAME.VALUE, the choices that have no part in the name of a
// build folder. An equals sign in a path would confuse make and prefix maps.
func (c Cell) Unnamed() (parts []string) {
	named := append(request.FeatureNames(), "preset", "config", "platform")
	for _, choice := range c {
		if !slices.Contains(named, choice.Axis) {
			parts = append(parts, choice.Axis+"."+choice.Value)
		}
	}
	return parts
}
