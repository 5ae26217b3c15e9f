package request

// Install says how to install a build folder. Empty fields leave the choice to the project.
type Install struct {
	Prefix    string
	Component string
	Config    string
	Strip     bool
	// LocalOnly leaves out the rules of subdirectories.
	LocalOnly bool
	// DirectoryPermissions are those of the folders that are made on the way, such as OWNER_READ.
	DirectoryPermissions []string
}

// Package says which packages to make of a built folder.
type Package struct {
	Formats []string // none means those of CPACK_GENERATOR that can be made
	// SettingsFile, unless "", is read in place of the project's CPackConfig.cmake.
	SettingsFile string
	// Variables override what the settings say.
	Variables map[string]string
}
