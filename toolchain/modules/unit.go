// Package modules finds the order that modules put on the sources of Fortran and C++.
//
// A scan tells what one source provides and uses. A collation takes the scans of one target and the
// indexes of the targets below it, and tells each compile which module files it reads and writes.
package modules

// Unit is what a scan found in one source. Its JSON form is the scan's output.
type Unit struct {
	// Provides and Uses are names of modules. A Fortran submodule is "MODULE@NAME", and what it needs of a module "MODULE@".
	Provides []string `json:"provides,omitempty"`
	Uses     []string `json:"uses,omitempty"`
	// Includes are the names in Fortran's INCLUDE lines, and Width is the form in which those files are read.
	Includes []string `json:"includes,omitempty"`
	Width    Width    `json:"width,omitempty"`
}
