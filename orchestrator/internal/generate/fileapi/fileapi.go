// Package fileapi answers the queries of CMake's file API, through which editors and
// packaging tools learn a project's targets, cache, files and compilers.
package fileapi

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/plan"
)

func queryDir(buildDir string) string { return buildDir + "/.cmake/api/v1/query" }
func replyDir(buildDir string) string { return buildDir + "/.cmake/api/v1/reply" }

// IsQueried reports whether a client has made a place for queries in a build folder.
func IsQueried(buildDir string) bool {
	_, err := os.Stat(queryDir(buildDir))
	return err == nil
}

// object is a JSON object of a reply.
type object map[string]any

// with adds a member unless it is zero, empty or a nil pointer, which is how the API says "none".
func (o object) with(name string, member any) object {
	v := reflect.ValueOf(member)
	if isList := v.Kind() == reflect.Slice; v.IsValid() && !v.IsZero() && (!isList || v.Len() > 0) {
		o[name] = member
	}
	return o
}

// reply is the files of one answer.
type reply struct {
	planners  []*plan.Planner // one for each configuration
	project   *model.Project
	listfiles []string
	objects   map[string]object // the references to those that were asked for, by kind
	written   map[string]bool   // names of files
	err       error
}

// Reply answers the queries in a planned project's build folder, and those of the project itself.
// With none it writes nothing. listfiles gives the files that configuring read as CMake code or as templates.
func Reply(planners []*plan.Planner, listfiles func() []string) error {
	project := planners[0].Model
	if len(project.APIQueries) == 0 && !IsQueried(project.BinaryDir) {
		return nil
	}
	if err := os.MkdirAll(replyDir(project.BinaryDir), 0o777); err != nil {
		return err
	}
	r := &reply{planners: planners, project: project, listfiles: listfiles(), objects: map[string]object{}, written: map[string]bool{}}
	answers, objects := r.answerFolder(queryDir(project.BinaryDir), false), []object{}
	for _, kind := range model.APIKinds() {
		if r.objects[kind.Name] != nil || slices.Contains(project.APIQueries, kind.Name) {
			objects = append(objects, r.reference(kind))
		}
	}
	for _, planner := range planners {
		r.err = cmp.Or(r.err, planner.Err())
	}
	if r.err != nil {
		return r.err
	}
	// A client reads the index with the greatest name, and may do so at any time: it comes last, and is whole or absent.
	stamp := strings.Replace(time.Now().UTC().Format("2006-01-02T15-04-05.0000"), ".", "-", 1)
	r.write("index-"+stamp, object{"cmake": r.describeCMake(), "objects": objects, "reply": answers})
	if r.err != nil {
		return r.err
	}
	return r.removeEarlier()
}

// reference writes the object of a kind if it has not yet, and returns how the index names it.
func (r *reply) reference(kind model.APIKind) object {
	if r.objects[kind.Name] == nil {
		content := map[string]func() object{
			"codemodel": r.codemodel, "cache": r.cache, "cmakeFiles": r.cmakeFiles, "toolchains": r.toolchains,
		}[kind.Name]()
		version := object{"major": kind.Major, "minor": kind.Minor}
		content["kind"], content["version"] = kind.Name, version
		r.objects[kind.Name] = object{"kind": kind.Name, "version": version, "jsonFile": r.write(queryName(kind), content)}
	}
	return r.objects[kind.Name]
}

func (r *reply) describeCMake() object {
	var major, minor, patch int
	_, _ = fmt.Sscanf(interp.Version, "%d.%d.%d", &major, &minor, &patch) // a constant
	get := r.project.Cache.Value
	return object{
		"version":   object{"major": major, "minor": minor, "patch": patch, "suffix": "", "string": interp.Version, "isDirty": false},
		"paths":     object{"cmake": get("CMAKE_COMMAND"), "ctest": get("CMAKE_CTEST_COMMAND"), "cpack": get("CMAKE_CPACK_COMMAND"), "root": interp.Root},
		"generator": object{"name": get("CMAKE_GENERATOR"), "multiConfig": model.IsMultiConfig(get)},
	}
}

// hashSuffix ends the name of each file of a reply. It tells the files that ortbuild wrote and nobody changed.
func hashSuffix(data []byte) string { return fmt.Sprintf("-%.10x.json", sha256.Sum256(data)) }

// write saves a file of the reply, and returns its name.
func (r *reply) write(stem string, content object) string {
	const longestStem = 100
	data, err := json.Marshal(content)
	name := strings.Map(func(c rune) rune {
		if c > '~' || c < ' ' || strings.ContainsRune(`/\:*?"<>|`, c) {
			return '.'
		}
		return c
	}, stem[:min(len(stem), longestStem)]) + hashSuffix(data)
	r.written[name] = true
	r.err = cmp.Or(r.err, err, filetree.Replace(path.Join(replyDir(r.project.BinaryDir), name), data))
	return name
}

func (r *reply) removeEarlier() error {
	dir := replyDir(r.project.BinaryDir)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if r.written[entry.Name()] {
			continue
		}
		file := path.Join(dir, entry.Name())
		if data, readErr := os.ReadFile(file); readErr == nil && strings.HasSuffix(file, hashSuffix(data)) {
			err = cmp.Or(err, os.Remove(file))
		}
	}
	return err
}

// below returns a path relative to top if it lies there, and else as it is.
func below(top, file string) string {
	if !paths.Within(file, top) {
		return file
	}
	return cmp.Or(strings.TrimPrefix(file[len(top):], "/"), ".")
}

func (r *reply) inSource(file string) string { return below(r.project.SourceDir, file) }
func (r *reply) inBuild(file string) string  { return below(r.project.BinaryDir, file) }

func (r *reply) topPaths() object {
	return object{"source": r.project.SourceDir, "build": r.project.BinaryDir}
}

func (r *reply) pathsOf(dir *model.Directory) object {
	return object{"source": r.inSource(dir.SourceDir), "build": r.inBuild(dir.BinaryDir)}
}
