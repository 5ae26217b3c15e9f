package model

import (
	"cmp"

	"ortbuild/internal/cmake/value"
)

// The cache entries that tell of a folder's generator.
const (
	// GeneratorVariable names the generator that was asked for. CMAKE_GENERATOR is Ninja, or Ninja Multi-Config, for all but Makefiles.
	GeneratorVariable = "ORTBUILD_GENERATOR"
	// ConfigurationVariable is the configuration that was last chosen, under a generator that has several. Others leave it unset.
	ConfigurationVariable = "ORTBUILD_CONFIGURATION"
	// ConfigurationsVariable lists those that can be chosen, the default first.
	ConfigurationsVariable = "ORTBUILD_CONFIGURATIONS"
)

// IsMultiConfig reports whether the generator has several configurations, given a scope's variables.
func IsMultiConfig(get func(name string) string) bool { return get(ConfigurationVariable) != "" }

// BuildType returns the configuration that is being built, given a scope's variables.
// Under a multi-configuration generator it is settled only when configuring ends, and CMAKE_BUILD_TYPE has no say in it.
func BuildType(get func(name string) string) string {
	return cmp.Or(get(ConfigurationVariable), get("CMAKE_BUILD_TYPE"))
}

// Configurations returns all that will be planned: at least one, which may be "".
func Configurations(get func(name string) string) []string {
	if IsMultiConfig(get) {
		if listed := value.Split(get("CMAKE_CONFIGURATION_TYPES")); len(listed) > 0 {
			return listed
		}
	}
	return []string{BuildType(get)}
}

// AllGivenVariable, given with -D, says that the command line has all the values that the folder is to be given.
// One that only an earlier command line gave is then forgotten. An external project's configure step gives it.
const AllGivenVariable = "ORTBUILD_ALL_VALUES_GIVEN"
