package model

import "cmp"

// The cache entries by which one folder stands in for a multi-configuration generator's.
const (
	// GeneratorVariable names the generator that was asked for. CMAKE_GENERATOR is Ninja for all but Makefiles.
	GeneratorVariable = "ORTBUILD_GENERATOR"
	// ConfigurationVariable is the one configuration that the folder holds now. Other generators leave it unset.
	ConfigurationVariable = "ORTBUILD_CONFIGURATION"
	// ConfigurationsVariable lists those that can be asked for, the default first.
	ConfigurationsVariable = "ORTBUILD_CONFIGURATIONS"
)

// BuildType returns the configuration that is being built, given a scope's variables.
// Under a multi-configuration generator a project's own CMAKE_BUILD_TYPE has no say in it.
func BuildType(get func(name string) string) string {
	return cmp.Or(get(ConfigurationVariable), get("CMAKE_BUILD_TYPE"))
}

// AllGivenVariable, given with -D, says that the command line has all the values that the folder is to be given.
// One that only an earlier command line gave is then forgotten. An external project's configure step gives it.
const AllGivenVariable = "ORTBUILD_ALL_VALUES_GIVEN"
