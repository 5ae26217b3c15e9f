// Package files holds the commands that work on paths, files and processes.
// They reach the world only through the interpreter's Host.
package files

import (
	"maps"

	"ortbuild/internal/cmake/interp"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	maps.Copy(lib.Commands, map[string]interp.Command{
		"cmake_host_system_information": hostSystemInformation,
		"cmake_path":                    pathForms().Run,
		"configure_file":                configureFile,
		"exec_program":                  interp.Fatal(execProgram),
		"execute_process":               executeProcess,
		"file":                          fileForms().Run,
		"get_filename_component":        interp.Fatal(getFilenameComponent),
		"make_directory":                makeDirectoryCommand,
		"write_file":                    writeFileCommand,
	})
}
