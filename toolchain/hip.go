package toolchain

import (
	"path/filepath"

	"ortbuild/internal/cmake/vars"
)

// hipPrograms lists ROCm's own Clang before any other.
func hipPrograms(s vars.Scope) []string {
	names := Describe("HIP").Programs
	if folder := AskROCm(s, "--hipclangpath"); folder != "" {
		return append([]string{folder + "/" + names[0]}, names...)
	}
	return names
}

// AskROCm returns what hipconfig says to a question, or "" if there is no such program.
func AskROCm(s vars.World, question string) string {
	program := s.FindProgram([]string{"hipconfig"})
	if program == "" {
		return ""
	}
	return filepath.ToSlash(s.Output(program, question))
}
