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
