package content

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

const (
	populateByNamePolicy = 169
	disconnectedPolicy   = 170
	providerMethod       = "FETCHCONTENT_MAKEAVAILABLE_SERIAL"
)

func populateCommand(call *interp.Call) error {
	name := call.Args[0]
	if len(call.Args) > 1 {
		return populateUndeclared(call.Interp, name, call.Args[1:])
	}
	if call.Policies().IsNew(populateByNamePolicy) {
		return call.Errorf("policy CMP0169 forbids FetchContent_Populate(%s) for a declared dependency", name).
			WithHint("call FetchContent_MakeAvailable(%s), or cmake_policy(SET CMP0169 OLD) first", name)
	}
	if isPopulated(call.Interp, name) {
		return call.Errorf("%s is already populated, in %s", name, call.Project.Props.Get(property(name, "sourceDir"))).
			WithHint("test %s_POPULATED after FetchContent_GetProperties(%s) first", strings.ToLower(name), name)
	}
	d, err := findDeclaration(call.Interp, name)
	if err != nil {
		return err
	}
	local, err := localSource(call.Interp, name)
	if err == nil {
		_, err = d.populate(call.Interp, name, local)
	}
	return err
}

// populateUndeclared is FetchContent_Populate with the details among its arguments.
// It ignores the FETCHCONTENT_ variables, and records nothing.
func populateUndeclared(in *interp.Interp, name string, details []string) error {
	d := &declaration{options: parseOptions(details, contentKeywords)}
	if err := d.resolve(in, name, in.BinaryPath(".")); err != nil {
		return err
	}
	sourceDir, err := givenSource(in, name)
	switch {
	case err != nil:
		return err
	case sourceDir != "":
		in.Host.Substituted(d.dependency, interp.LocalFolder, sourceDir)
	default:
		if err := d.fetch(in); err != nil {
			return err
		}
		sourceDir = d.dependency.Dir
	}
	in.Set(strings.ToLower(name)+"_SOURCE_DIR", sourceDir)
	in.Set(strings.ToLower(name)+"_BINARY_DIR", d.binaryDir)
	return nil
}

// localSource returns the folder that the user wants in place of a declared dependency, or "".
func localSource(in *interp.Interp, name string) (string, error) {
	if dir, err := givenSource(in, name); dir != "" || err != nil {
		return dir, err
	}
	variable := "FETCHCONTENT_SOURCE_DIR_" + strings.ToUpper(name)
	dir := in.ExpandTilde(in.Get(variable))
	if dir == "" {
		return "", nil
	}
	if !filepath.IsAbs(dir) {
		in.Warnf("%s is the relative path %s, which is taken from the current source folder", variable, dir)
		dir = in.SourcePath(dir)
	}
	return dir, requireFolder(in, variable, dir)
}

// populate makes a declared dependency's sources available, and returns their folder. local is what localSource gave.
func (d *declaration) populate(in *interp.Interp, name, local string) (string, error) {
	upper, dep := strings.ToUpper(name), d.dependency
	in.SetCache("FETCHCONTENT_SOURCE_DIR_"+upper, "", "PATH", "A folder to take "+name+" from instead of fetching it.", false)
	sourceDir := cmp.Or(local, dep.Dir)
	switch {
	case local != "":
		in.Host.Substituted(dep, interp.LocalFolder, sourceDir)
	case in.Truthy("FETCHCONTENT_FULLY_DISCONNECTED"):
		if _, exists := in.Host.Stat(sourceDir); exists {
			in.Host.Substituted(dep, interp.LocalFolder, sourceDir)
			break
		}
		text := fmt.Sprintf("FETCHCONTENT_FULLY_DISCONNECTED is on, but %s has not been populated in %s", name, sourceDir)
		if in.Policies().IsNew(disconnectedPolicy) {
			return "", in.Errorf("%s", text).WithHint("--offline uses no network, and still takes dependencies from the store or a mirror")
		} else if in.Policies().State(disconnectedPolicy) == model.PolicyUnset {
			in.AuthorWarnf("%s", text)
		}
	default:
		in.Option("FETCHCONTENT_UPDATES_DISCONNECTED_"+upper, "Do not look for new commits of "+name+".", false)
		if err := d.fetch(in); err != nil {
			return "", err
		}
	}
	setPopulated(in, name, sourceDir, d.binaryDir)
	lower := strings.ToLower(name)
	in.Set(lower+"_SOURCE_DIR", sourceDir)
	in.Set(lower+"_BINARY_DIR", d.binaryDir)
	in.Set(lower+"_POPULATED", "True")
	return sourceDir, nil
}

// fetch fills the source folder.
func (d *declaration) fetch(in *interp.Interp) error {
	dep := *d.dependency
	if dep.Source.IsZero() && dep.Commands == nil && !d.options.has("DOWNLOAD_COMMAND") {
		if err := requireContent(in, dep.Name, dep.Dir); err != nil {
			return err
		}
	}
	// A plain file joins what else is in the folders that the project named for it.
	var copies []string
	if dep.Source.FileName != "" && d.options.has("SOURCE_DIR") {
		copies, dep.Dir = append(copies, dep.Dir), d.workDir+"/file"
	}
	if dep.Source.FileName != "" && d.options.has("DOWNLOAD_DIR") {
		copies = append(copies, d.downloadDir)
	}
	if err := in.Host.Populate(&dep); err != nil {
		return err
	}
	for _, dir := range copies {
		if err := copyInto(in, dep.Dir+"/"+dep.Source.FileName, dir); err != nil {
			return err
		}
	}
	return in.Host.MkdirAll(d.binaryDir)
}

func copyInto(in *interp.Interp, file, dir string) error {
	if err := in.Host.MkdirAll(dir); err != nil {
		return err
	}
	return in.Invoke("file", "COPY_FILE", file, dir+"/"+filepath.Base(file), "ONLY_IF_DIFFERENT")
}

func provider(in *interp.Interp) string {
	if chosen := interp.State[interp.DependencyProvider](in); slices.Contains(chosen.Methods, providerMethod) {
		return chosen.Command
	}
	return ""
}

// setFor gives a variable a value while body runs.
func setFor(in *interp.Interp, variable, text string, body func() error) error {
	before, defined := in.LookupNormal(variable)
	in.Set(variable, text)
	err := body()
	if defined {
		in.Set(variable, before)
	} else {
		in.Unset(variable)
	}
	return err
}

func makeAvailable(call *interp.Call) error {
	return setFor(call.Interp, "CMAKE_VERIFY_INTERFACE_HEADER_SETS", "FALSE", func() error {
		for _, name := range call.Args {
			if err := makeOneAvailable(call.Interp, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func makeOneAvailable(in *interp.Interp, name string) error {
	if isPopulated(in, name) && !looksAgain(in, name) {
		report(in, name, "", "", "")
		return nil
	}
	d, err := findDeclaration(in, name)
	if err != nil {
		return err
	}
	local, err := localSource(in, name)
	if err != nil {
		return err
	}
	if local == "" {
		if err := d.substitute(in, name); err != nil {
			return err
		}
	}
	if isPopulated(in, name) {
		report(in, name, "", "", "")
		return nil
	}
	sourceDir, err := d.populate(in, name, local)
	if err != nil {
		return err
	}
	if err := d.redirect(in, name); err != nil {
		return err
	}
	sourceDir += subdirSuffix(d.options)
	if _, exists := in.Host.Stat(sourceDir + "/CMakeLists.txt"); !exists {
		return nil
	}
	args := []string{sourceDir, d.binaryDir}
	for _, flag := range []string{"EXCLUDE_FROM_ALL", "SYSTEM"} {
		if d.options.has(flag) {
			args = append(args, flag)
		}
	}
	return setFor(in, "CMAKE_EXPORT_FIND_PACKAGE_NAME", name, func() error { return in.Invoke("add_subdirectory", args...) })
}

// looksAgain reports whether each request for a dependency must look again:
// the imported targets of a package are visible only where it was found.
func looksAgain(in *interp.Interp, name string) bool {
	d := interp.State[declarations](in).byName[strings.ToLower(name)]
	return d != nil && in.Project.Props.Get(property(name, "sourceDir")) == "" && (d.findArgs != nil || provider(in) != "")
}

// substitute lets the dependency provider, then find_package, satisfy a dependency.
func (d *declaration) substitute(in *interp.Interp, name string) error {
	providing, lower := interp.State[declarations](in).providing, strings.ToLower(name)
	if command := provider(in); command != "" && !providing[lower] {
		providing[lower] = true
		err := setFor(in, "CMAKE_EXPORT_FIND_PACKAGE_NAME", name, func() error {
			args := append([]string{providerMethod, name}, d.args...)
			if d.findArgs != nil {
				args = append(append(args, "FIND_PACKAGE_ARGS"), d.findArgs...)
			}
			return in.Invoke(command, args...)
		})
		providing[lower] = false
		if sourceDir := in.Project.Props.Get(property(name, "sourceDir")); err == nil && isPopulated(in, name) && sourceDir != d.dependency.Dir {
			in.Host.Substituted(d.dependency, interp.Provider, sourceDir)
		}
		if err != nil || isPopulated(in, name) {
			return err
		}
	}
	if d.findArgs == nil {
		return nil
	}
	if err := in.Invoke("find_package", append([]string{name}, d.findArgs...)...); err != nil || !in.Truthy(name+"_FOUND") {
		return err
	}
	if !isPopulated(in, name) {
		d.reportSystemPackage(in, name)
		setPopulated(in, name, "", "")
	}
	return nil
}

func (d *declaration) reportSystemPackage(in *interp.Interp, name string) {
	place := ""
	if in.Truthy(name + "_DIR") {
		place = in.Get(name + "_DIR")
	}
	in.Host.Substituted(d.dependency, interp.SystemPackage, place)
}

// redirect makes later calls of find_package for name succeed with the fetched
// sources, if the declaration ties the two together.
func (d *declaration) redirect(in *interp.Interp, name string) error {
	dir, lower := in.Get("CMAKE_FIND_PACKAGE_REDIRECTS_DIR"), strings.ToLower(name)
	if dir == "" || !d.override && d.findArgs == nil {
		return nil
	}
	var problems []error
	for _, file := range []struct{ name, alternative, text string }{
		{lower + "-config.cmake", name + "Config.cmake", fmt.Sprintf(
			"include(\"${CMAKE_CURRENT_LIST_DIR}/%s-extra.cmake\" OPTIONAL)\ninclude(\"${CMAKE_CURRENT_LIST_DIR}/%sExtra.cmake\" OPTIONAL)\n", lower, name)},
		{lower + "-config-version.cmake", name + "ConfigVersion.cmake", "set(PACKAGE_VERSION_COMPATIBLE TRUE)\nset(PACKAGE_VERSION_EXACT TRUE)\n"},
	} {
		if !in.Exists(dir+"/"+file.name) && !in.Exists(dir+"/"+file.alternative) {
			problems = append(problems, in.Host.WriteFile(dir+"/"+file.name, []byte(file.text), 0))
		}
	}
	in.SetCache(name+"_DIR", dir, "INTERNAL", "FetchContent provides this package.", true)
	return errors.Join(problems...)
}
