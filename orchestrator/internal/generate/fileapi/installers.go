package fileapi

import (
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/install"
)

// installation is one place that a target is installed to.
type installation struct {
	destination string
	origin      *diag.Origin
}

// directory describes a directory's install rules, and notes where they put each target.
func (c *codemodel) directory(dir *model.Directory) object {
	traces, installers := &backtraces{shorten: c.inSource}, []object{}
	for _, rule := range dir.Installs {
		isChosen := len(rule.Configurations) == 0 ||
			slices.ContainsFunc(rule.Configurations, func(config string) bool { return strings.EqualFold(config, c.config) })
		if rule.Kind == model.InstallSubdirectory || !isChosen {
			continue
		}
		for _, installer := range c.installers(dir, rule) {
			installer["component"] = rule.Component
			installers = append(installers, installer.with("backtrace", traces.of(rule.Origin)).
				with("isOptional", rule.Optional).with("isExcludeFromAll", rule.ExcludeFromAll).with("isForAllComponents", rule.AllComponents))
		}
	}
	return object{"paths": c.pathsOf(dir), "installers": installers, "backtraceGraph": traces.graph()}
}

func (c *codemodel) installers(dir *model.Directory, rule *model.Install) []object {
	switch rule.Kind {
	case model.InstallCode:
		return []object{{"type": "code"}}
	case model.InstallScript:
		return []object{{"type": "script", "scriptFile": c.inSource(c.planner.Eval(c.planner.Context(dir), rule.Paths[0]))}}
	}
	destination, copies := install.Describe(c.planner, dir, rule)
	installer := object{"destination": destination}
	switch rule.Kind {
	case model.InstallRuntimeDependencies:
		return []object{installer.with("type", "runtimeDependencySet").with("runtimeDependencySetType", "library")}
	case model.InstallTarget:
		return c.targetInstallers(rule, destination, copies)
	case model.InstallExport:
		members := []object{}
		for _, member := range rule.Export.Members {
			members = append(members, c.targetReference(member.Target))
		}
		maps.Copy(installer, object{"type": "export", "exportName": rule.Export.Name, "exportTargets": members})
		return []object{installer.with("paths", spellCopies(copies, c.inBuild))}
	case model.InstallFileSet:
		maps.Copy(installer, object{
			"type": "fileSet", "fileSetName": rule.FileSet.Name, "fileSetType": rule.FileSet.Type,
			"fileSetDirectories": c.baseDirs(c.planner.Target(rule.Target), rule.FileSet), "fileSetTarget": c.targetReference(rule.Target),
		})
	case model.InstallDirectory:
		installer["type"] = "directory"
	default:
		installer["type"] = "file"
	}
	if len(copies) == 0 {
		return nil
	}
	return []object{installer.with("paths", spellCopies(copies, c.inSource))}
}

// targetInstallers gives a library's namelink an installer of its own.
func (c *codemodel) targetInstallers(rule *model.Install, destination string, copies []install.Copy) (installers []object) {
	if rule.Target.Imported {
		return []object{{"type": "importedRuntimeArtifacts", "destination": destination}}
	}
	add := func(copies []install.Copy, namelink string) {
		c.installs[rule.Target] = append(c.installs[rule.Target], installation{destination, rule.Origin})
		if len(copies) > 0 {
			installers = append(installers, object{
				"type": "target", "destination": destination, "paths": spellCopies(copies, c.inBuild),
				"targetId": c.id(rule.Target), "targetIndex": c.targetIndex[rule.Target],
			}.with("targetInstallNamelink", namelink).with("targetIsImportLibrary", rule.ImportLibrary))
		}
	}
	t := c.planner.Target(rule.Target)
	files := t.Output.Files()
	hasNamelink := t.Type == model.SharedLibrary && !rule.ImportLibrary && files.Bundle == "" && files.NameLink != files.SonameFile && files.NameLink != files.File
	switch {
	case rule.Namelink == model.NamelinkOnly:
		add(copies, "only")
	case hasNamelink && rule.Namelink == model.NamelinkSkip:
		add(copies, "skip")
	case hasNamelink:
		add(copies[:len(copies)-1], "skip")
		add(copies[len(copies)-1:], "only")
	default:
		add(copies, "")
	}
	return installers
}

func (c *codemodel) targetReference(t *model.Target) object {
	return object{"id": c.id(t), "index": c.targetIndex[t]}
}

// spellCopies gives a plain path for a file that keeps its name.
func spellCopies(copies []install.Copy, shorten func(string) string) (spelled []any) {
	for _, file := range copies {
		if from := shorten(file.From); path.Base(from) == file.To {
			spelled = append(spelled, from)
		} else {
			spelled = append(spelled, object{"from": from, "to": file.To})
		}
	}
	return spelled
}
