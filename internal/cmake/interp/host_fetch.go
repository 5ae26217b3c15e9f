package interp

import (
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
)

// Fetcher brings dependencies.
type Fetcher interface {
	// Declare says that dep may be needed, so that its download can start.
	Declare(dep *Dependency)
	// Populate makes dep's patched content appear in dep.Dir.
	Populate(dep *Dependency) error
	// Inputs lists the files on this machine whose change calls for populating dep again.
	Inputs(dep *Dependency) []string
	// LocalSource returns the folder that the user gave in place of a dependency.
	LocalSource(name string) (dir string, ok bool)
	// Substituted says that dep was not taken from its pin, but from place.
	Substituted(dep *Dependency, how Substitute, place string)
	// Download brings the file at from.URLs, as file(DOWNLOAD) does, and returns
	// the path of a copy that the caller must not change. A failed transfer wraps
	// a *source.TransferError, and a wrong hash a *source.MismatchError.
	Download(from source.Spec, origin *diag.Origin) (path string, err error)
}

// Dependency is content that a project asks for by name.
type Dependency struct {
	Name   string
	Origin *diag.Origin
	Source source.Spec
	// Dir is the build's own copy.
	Dir string
	// Patch holds commands to run in a pristine copy. Shell operators may be among their words.
	Patch [][]string
	// PatchLater, when set, asks for a pristine copy each time and leaves running
	// Patch to the caller, who appends PatchBegun and PatchEnded to this file.
	PatchLater string
	// Commands, for a dependency with no Source, fill Dir by themselves. They run in CommandDir.
	Commands   [][]string
	CommandDir string
	// External marks a dependency that is populated while building, not while configuring.
	External bool
	// BinaryDir and ConfigureStamp, for an external project that CMake configures, are
	// its build folder and the file to build in order to learn its own dependencies.
	BinaryDir, ConfigureStamp string
	// Optional marks one that may well not be needed, as when an installed package can satisfy it.
	Optional bool
}

// Substitute says what stood in for a dependency's pin.
type Substitute string

// What can stand in for a pin.
const (
	LocalFolder   Substitute = "local"
	SystemPackage Substitute = "system"
	Provider      Substitute = "provider"
)

// The words that a patch step appends to the file Dependency.PatchLater, each time that it runs.
const (
	PatchBegun = "begun"
	PatchEnded = "ended"
)
