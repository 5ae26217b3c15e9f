package interp

import (
	"ortbuild/internal/cmake/model"
	"ortbuild/toolchain"
)

// Prober asks the compilers. Its answers may come from a cache, and what they
// depend on becomes an input of the configuration.
type Prober interface {
	// Identify is safe for concurrent use. Its result is shared and must not be changed.
	Identify(query toolchain.Query) (*toolchain.Compiler, error)
	// Try builds a small project. A failed build is no error.
	Try(trial Trial) (*TrialResult, error)
}

// Trial is the project of a try_compile or try_run.
type Trial struct {
	Project *model.Project
	Target  string // "" builds the default targets
	// Sources, when not nil, says that the project's folder is only in memory and
	// holds just these files, by name. Nothing is then left behind.
	Sources map[string]string
	// KeepProduct asks for the target's file.
	KeepProduct bool
	Run         *TrialRun
	// SourceDir and BinaryDir are the top folders of the project that asks.
	SourceDir, BinaryDir string
	// Asker is the run that waits for the result, for a prober to Fork. It may be nil.
	Asker *Interp
}

// TrialRun says how to run a trial's program.
type TrialRun struct {
	Emulator, Args []string
	Dir            string
	// Of an output that is not to be kept, the result has only the start and the end.
	KeepStdout, KeepStderr, KeepCombined bool
}

// TrialResult is how a trial went.
type TrialResult struct {
	Built   bool
	Output  string // the commands and what they printed
	Product []byte

	// Exited is false for a program that did not start or that a signal ended.
	Exited                   bool
	ExitCode                 int
	Stdout, Stderr, Combined string
}
