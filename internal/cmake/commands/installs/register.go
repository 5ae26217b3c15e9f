// Package installs holds install() and export(). They record rules in the
// model; the scripts and export files are written once the project is planned.
package installs

import (
	"ortbuild/internal/cmake/commands/targets"
	"ortbuild/internal/cmake/interp"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	for name, command := range map[string]interp.Command{
		"export":           export,
		"install":          install,
		"install_files":    oldInstallFiles,
		"install_programs": oldInstallPrograms,
		"install_targets":  oldInstallTargets,
	} {
		lib.Commands[name] = targets.ProjectOnly(command)
	}
}
