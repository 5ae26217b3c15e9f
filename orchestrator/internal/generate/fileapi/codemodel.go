package fileapi

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/plan"
	"ortbuild/orchestrator/internal/generate/targets"
)

// codemodel describes the directories, projects and targets of one configuration.
type codemodel struct {
	*reply
	planner     *plan.Planner
	config      string
	targetIndex map[*model.Target]int // of those that can be built
	installs    map[*model.Target][]installation
}

func (r *reply) codemodel() object {
	var configurations []object
	for _, planner := range r.planners {
		configurations = append(configurations, r.configuration(planner))
	}
	return object{"paths": r.topPaths(), "configurations": configurations}
}

func (r *reply) configuration(planner *plan.Planner) object {
	c := &codemodel{
		reply: r, planner: planner, config: planner.Directory(r.project.Top()).Config,
		targetIndex: map[*model.Target]int{}, installs: map[*model.Target][]installation{},
	}
	built := slices.SortedStableFunc(slices.Values(planner.Resolve()), func(a, b *targets.Target) int { return strings.Compare(a.Name, b.Name) })
	for i, t := range built {
		c.targetIndex[t.Target] = i
	}
	directories, projects, dirIndex := c.directories()
	listed := []object{}
	for i, t := range built {
		dir := directories[dirIndex[t.Dir]]
		appendIndex(dir, "targetIndexes", i)
		appendIndex(projects[dir["projectIndex"].(int)], "targetIndexes", i)
		listed = append(listed, object{
			"name": t.Name, "id": c.id(t.Target), "directoryIndex": dirIndex[t.Dir], "projectIndex": dir["projectIndex"],
			"jsonFile": c.write(c.stem("target", t.Name), c.target(t)),
		})
	}
	return object{"name": c.config, "directories": directories, "projects": projects, "targets": listed}
}

// directories also groups them into projects: one begins wherever PROJECT_NAME changes.
func (c *codemodel) directories() (directories, projects []object, index map[*model.Directory]int) {
	index = map[*model.Directory]int{}
	for i, dir := range c.project.Directories {
		index[dir] = i
		described, project := c.pathsOf(dir), -1
		if dir.Parent != nil {
			parent := directories[index[dir.Parent]]
			appendIndex(parent, "childIndexes", i)
			described["parentIndex"], project = index[dir.Parent], parent["projectIndex"].(int)
		}
		if name := dir.Get("PROJECT_NAME"); project < 0 || projects[project]["name"] != name {
			begun := object{"name": name}
			if project >= 0 {
				begun["parentIndex"] = project
				appendIndex(projects[project], "childIndexes", len(projects))
			}
			project, projects = len(projects), append(projects, begun)
		}
		appendIndex(projects[project], "directoryIndexes", i)
		described["projectIndex"] = project
		described["jsonFile"] = c.write(c.stem("directory", c.inBuild(dir.BinaryDir)), c.directory(dir))
		if version := dir.Get("CMAKE_MINIMUM_REQUIRED_VERSION"); version != "" {
			described["minimumCMakeVersion"] = object{"string": version}
		}
		directories = append(directories, described.with("hasInstallRule", hasInstallRule(dir)))
	}
	return directories, projects, index
}

func hasInstallRule(dir *model.Directory) bool {
	return slices.ContainsFunc(dir.Installs, func(rule *model.Install) bool {
		return rule.Kind != model.InstallSubdirectory || hasInstallRule(rule.Subdirectory)
	})
}

func appendIndex(o object, member string, index int) {
	indexes, _ := o[member].([]int)
	o[member] = append(indexes, index)
}

func (c *codemodel) stem(kind, name string) string {
	return strings.TrimSuffix(kind+"-"+name+"-"+c.config, "-")
}

func (c *codemodel) id(t *model.Target) string {
	return fmt.Sprintf("%s::@%.10x", t.Name, sha256.Sum256([]byte(c.inBuild(t.Dir.BinaryDir))))
}
