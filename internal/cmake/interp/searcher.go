package interp

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/vars"
)

// Searcher shows a Host to the search for compilers and their tools.
type Searcher struct {
	Machine interface {
		Files
		Environment
		Processes
	}
}

var _ vars.World = Searcher{}

// Exists reports whether there is a file or a folder.
func (s Searcher) Exists(path string) bool {
	_, exists := s.Machine.Stat(path)
	return exists
}

// Text returns a file's content, or "" if it cannot be read.
func (s Searcher) Text(path string) string {
	data, _ := s.Machine.ReadFile(path)
	return string(data)
}

// Names lists a folder, sorted. One that cannot be read is empty.
func (s Searcher) Names(folder string) []string {
	entries, _ := s.Machine.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names
}

// Output returns what a command prints, trimmed, or "" if it fails.
func (s Searcher) Output(args ...string) string {
	var output strings.Builder
	if exits, err := s.Machine.Run([]proc.Spec{{Args: args, Stdout: &output}}, 0); err != nil || exits[0].Code != 0 {
		return ""
	}
	return strings.TrimSpace(output.String())
}

// Getenv returns a variable of the environment, or "".
func (s Searcher) Getenv(name string) string {
	text, _ := s.Machine.LookupEnv(name)
	return text
}

// RealPath resolves symbolic links.
func (s Searcher) RealPath(path string) string { return s.Machine.RealPath(path) }

// FindProgram returns the first of names found in hints, on PATH or in the system's folders, or "".
func (s Searcher) FindProgram(names []string, hints ...string) string {
	folders := slices.Concat(hints, filepath.SplitList(s.Getenv("PATH")))
	if runtime.GOOS != "windows" {
		folders = append(folders, "/usr/local/bin", "/usr/bin", "/bin")
	}
	for _, name := range names {
		if strings.Contains(name, "/") {
			if found := s.program(cmpath.Collapse(name, s.Machine.WorkDir())); found != "" {
				return found
			}
			continue
		}
		for _, folder := range folders {
			if found := s.program(cmpath.Collapse(cmpath.Generic(folder)+"/"+name, s.Machine.WorkDir())); found != "" {
				return found
			}
		}
	}
	return ""
}

// program returns the file that runs under a path, which on Windows may lack its extension.
func (s Searcher) program(path string) string {
	suffixes := []string{""}
	if runtime.GOOS == "windows" {
		suffixes = []string{".exe", ".bat", ""}
	}
	for _, suffix := range suffixes {
		info, exists := s.Machine.Stat(path + suffix)
		if exists && !info.Mode.IsDir() && (runtime.GOOS == "windows" || info.Mode&0o111 != 0) {
			return path + suffix
		}
	}
	return ""
}
