package pack

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/archive"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/install"
)

// scratch is the folder in which a package is put together. It is removed afterwards.
func (j *job) scratch() string { return j.BuildDir + "/.ortbuild/staging" }

// withStaged installs a part into a folder of its own and hands what is there to pack.
func (j *job) withStaged(p part, pack func(part, []archive.Member) (string, error)) (string, error) {
	stage := j.scratch() + "/files"
	if err := filetree.Remove(j.scratch()); err != nil {
		return "", err
	}
	defer func() { _ = filetree.Remove(j.scratch()) }() // the next package tries again
	if err := os.MkdirAll(stage, 0o777); err != nil {
		return "", err
	}
	if err := j.stage(p, stage); err != nil {
		return "", err
	}
	members, err := listFolder(stage, "", nil)
	if err != nil {
		return "", err
	}
	extra, err := j.installedDirectories()
	if err != nil {
		return "", err
	}
	members = append(members, extra...)
	if len(members) == 0 && p.name == "" {
		return "", diag.Errorf(nil, "there is nothing to package: the project installs no files").WithHint("a package holds what install() rules name")
	}
	return pack(p, members)
}

func (j *job) stage(p part, stage string) error {
	s, destDir := j.settings, ""
	variables := maps.Clone(s)
	prefix := path.Join(stage, s.get("PACKAGING_INSTALL_PREFIX"))
	if s.on("SET_DESTDIR") {
		prefix, destDir = s.get("INSTALL_PREFIX"), stage
	}
	if !s.on("SET_DESTDIR") || s.on("ERROR_ON_ABSOLUTE_INSTALL_DESTINATION") {
		variables["CMAKE_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION"] = "1"
	}
	for _, assignment := range s.list("CUSTOM_INSTALL_VARIABLES") {
		name, text, assigned := strings.Cut(assignment, "=")
		if !assigned {
			return diag.Errorf(nil, "CPACK_CUSTOM_INSTALL_VARIABLES has %q, which is not NAME=VALUE", assignment)
		}
		variables[name] = text
	}
	variables["CPACK_TEMPORARY_DIRECTORY"], variables["CPACK_TEMPORARY_INSTALL_DIRECTORY"] = stage, stage
	variables["CMAKE_INSTALL_PREFIX"] = prefix
	if config := s.get("BUILD_CONFIG"); config != "" {
		variables["CMAKE_INSTALL_CONFIG_NAME"] = config
	}
	variables["ORTBUILD_PACKAGING"], variables["CMAKE_MESSAGE_LOG_LEVEL"] = "1", "NOTICE"
	if !value.IsOff(s.get("STRIP_FILES")) {
		variables["CMAKE_INSTALL_DO_STRIP"] = "1"
	}
	for _, setting := range []string{"INSTALL_SCRIPT", "INSTALL_SCRIPTS"} {
		if err := j.runScripts(setting, variables, destDir); err != nil {
			return err
		}
	}
	projects := s.list("INSTALL_CMAKE_PROJECTS")
	if len(projects)%4 != 0 {
		return diag.Errorf(nil, "CPACK_INSTALL_CMAKE_PROJECTS must list a build folder, a project, a component and a subfolder for each project")
	}
	for project := range slices.Chunk(projects, 4) {
		components := p.components
		if components == nil || project[2] != "ALL" {
			components = []string{project[2]}
		}
		for _, component := range components {
			if p.components != nil && !slices.Contains(p.components, component) {
				continue
			}
			own := maps.Clone(variables)
			own["CMAKE_INSTALL_PREFIX"] = path.Join(prefix, project[3])
			if component != "ALL" {
				own["CMAKE_INSTALL_COMPONENT"] = component
			}
			if err := j.install(project[0], own, destDir); err != nil {
				return err
			}
		}
	}
	return j.runScripts("PRE_BUILD_SCRIPTS", variables, destDir)
}

// install runs a folder's install script for each configuration that is asked for, or once for its default.
func (j *job) install(buildDir string, variables map[string]string, destDir string) error {
	for config := range strings.SplitSeq(j.settings.get("BUILD_CONFIG"), ";") {
		if config != "" {
			variables["CMAKE_INSTALL_CONFIG_NAME"] = config
		}
		if _, err := j.Run(buildDir+"/"+install.ScriptName, variables, destDir); err != nil {
			return err
		}
	}
	return nil
}

// installedDirectories returns the files of CPACK_INSTALLED_DIRECTORIES that CPACK_IGNORE_FILES leaves.
func (j *job) installedDirectories() ([]archive.Member, error) {
	pairs := j.settings.list("INSTALLED_DIRECTORIES")
	if len(pairs)%2 != 0 {
		return nil, diag.Errorf(nil, "CPACK_INSTALLED_DIRECTORIES must list pairs of a folder and its place in the package")
	}
	var ignored []*regex.Regexp
	for _, pattern := range j.settings.list("IGNORE_FILES") {
		compiled, err := regex.Compile(pattern)
		if err != nil {
			return nil, diag.Errorf(nil, "CPACK_IGNORE_FILES: %w", err)
		}
		ignored = append(ignored, compiled)
	}
	var members []archive.Member
	for pair := range slices.Chunk(pairs, 2) {
		found, err := listFolder(pair[0], path.Join("/", pair[1])[1:], ignored)
		if err != nil {
			return nil, err
		}
		members = append(members, found...)
	}
	return members, nil
}

// listFolder returns what lies below root and matches no ignored pattern, with prefix before each name.
func listFolder(root, prefix string, ignored []*regex.Regexp) ([]archive.Member, error) {
	members, err := archive.Collect(root, ".")
	for i := range members {
		members[i].Name = path.Join(prefix, members[i].Name)
	}
	return slices.DeleteFunc(members, func(m archive.Member) bool {
		spelled := filepath.ToSlash(m.Path)
		if info, err := os.Lstat(m.Path); err == nil && info.IsDir() {
			spelled += "/"
		}
		return slices.ContainsFunc(ignored, func(re *regex.Regexp) bool { return re.MatchString(spelled) })
	}), err
}
