package install

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/plan"
)

// stagingDir is where the files of an export wait to be installed. It ends in a slash.
func stagingDir(dir *model.Directory, destination string) string {
	return fmt.Sprintf("%s/CMakeFiles/Export/%.8x/", dir.BinaryDir, sha256.Sum256([]byte(destination)))
}

// Copy is a file or a folder that a rule installs, with its path below the rule's destination.
type Copy struct{ From, To string }

// Describe returns where a rule of a directory installs, and what. The namelink of a library comes last.
func Describe(planner *plan.Planner, dir *model.Directory, rule *model.Install) (destination string, copies []Copy) {
	s := &script{generator: &generator{planner: planner, project: planner.Model}, dir: dir}
	var files []string
	switch destination = s.destination(rule); rule.Kind {
	case model.InstallTarget:
		if rule.Target.Type != model.ObjectLibrary {
			files = s.targetFiles(rule)
			break
		}
		for _, object := range s.objects(rule.Target) {
			copies = append(copies, Copy{object.path, object.relative})
		}
	case model.InstallFileSet:
		for _, file := range s.fileSet(rule.Target, rule.FileSet).Files {
			copies = append(copies, Copy{file.Text, file.Relative})
		}
	case model.InstallFiles, model.InstallPrograms, model.InstallDirectory:
		files = s.paths(rule)
	case model.InstallExport:
		return destination, []Copy{{stagingDir(dir, destination) + rule.Rename, rule.Rename}}
	}
	for _, file := range files {
		_, name := path.Split(file) // "" for the content of a folder
		if rule.Rename != "" {
			name = s.eval(dir, rule.Origin, rule.Rename)
		}
		copies = append(copies, Copy{strings.TrimSuffix(file, "/"), path.Clean(name)})
	}
	return destination, copies
}

func (s *script) targetFiles(rule *model.Install) []string {
	layout := s.layout(rule.Target)
	switch {
	case rule.ImportLibrary:
		return []string{layout.ImportLibrary}
	case layout.Bundle != "":
		return []string{layout.Bundle}
	}
	files := slices.Compact(slices.DeleteFunc([]string{layout.File, layout.SonameFile}, func(file string) bool { return file == "" }))
	var link []string
	if layout.NameLink != "" && !slices.Contains(files, layout.NameLink) && !rule.Target.Imported {
		link = []string{layout.NameLink}
	}
	switch rule.Namelink {
	case model.NamelinkOnly:
		return link
	case model.NamelinkSkip:
		return files
	}
	return append(files, link...)
}
