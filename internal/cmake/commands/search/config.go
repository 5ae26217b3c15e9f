package search

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
)

// configSearch is the config mode of one find_package.
type configSearch struct {
	*request
	names, fileNames []string
	prefixes         []string

	file, foundVersion     string // the accepted config file
	considered, versionsOf []string
}

func newConfigSearch(r *request) *configSearch {
	c := &configSearch{request: r, names: r.args.Values("NAMES"), fileNames: r.args.Values("CONFIGS")}
	if len(c.names) == 0 {
		c.names = []string{r.name}
	}
	if len(c.fileNames) == 0 {
		for _, name := range c.names {
			c.fileNames = append(c.fileNames, name+"Config.cmake", strings.ToLower(name)+"-config.cmake")
		}
	}
	return c
}

// redirect looks in CMAKE_FIND_PACKAGE_REDIRECTS_DIR, which overrides every other place and mode.
func (c *configSearch) redirect() (bool, error) {
	folder := c.Get("CMAKE_FIND_PACKAGE_REDIRECTS_DIR")
	if folder == "" {
		return false, nil
	}
	if err := c.tryFolder(folder); err != nil || c.file == "" {
		return false, err
	}
	c.remember()
	return true, nil
}

// search sets file to the first acceptable config file: that of <Package>_DIR, else one under a prefix.
func (c *configSearch) search() error {
	if known := c.Get(c.name + "_DIR"); !value.IsOff(known) {
		if err := c.tryFolder(c.InputPath(known)); err != nil || c.file != "" {
			return err
		}
	}
	c.prefixes = c.searchPrefixes()
	for _, layouts := range c.passes() {
		for _, prefix := range c.prefixes {
			for folder := range c.candidates(prefix, layouts) {
				if err := c.tryFolder(folder); err != nil {
					return err
				}
				if c.file != "" {
					c.remember()
					return nil
				}
			}
		}
	}
	c.remember()
	recordMiss(c.Interp, c.name+"_DIR", c.prefixes)
	return nil
}

func (c *configSearch) remember() {
	variable := c.name + "_DIR"
	folder := variable + "-NOTFOUND"
	if c.file != "" {
		folder = path.Dir(c.file)
	}
	c.SetCache(variable, folder, "PATH", "The directory containing a CMake configuration file for "+c.name+".", true)
	if _, shadowed := c.LookupNormal(variable); shadowed {
		c.Set(variable, folder)
	}
}

func (c *configSearch) tryFolder(folder string) error {
	if len(c.withoutIgnoredFolders([]string{folder})) == 0 {
		return nil
	}
	for _, name := range c.fileNames {
		file := path.Join(folder, name)
		c.log.add("looked for", file)
		if !isFile(c.Interp, file) {
			continue
		}
		version, suitable, err := c.checkVersion(file)
		if err != nil {
			return err
		}
		c.considered, c.versionsOf = append(c.considered, file), append(c.versionsOf, cmp.Or(version, "unknown"))
		if suitable {
			if c.Truthy("CMAKE_FIND_PACKAGE_RESOLVE_SYMLINKS") {
				file = c.Host.RealPath(file)
			}
			c.file, c.foundVersion = file, version
			return nil
		}
		c.log.add("its version does not suit:", cmp.Or(version, "unknown"))
	}
	return nil
}

// checkVersion runs the version file that lies beside a config file.
func (c *configSearch) checkVersion(config string) (version string, suitable bool, err error) {
	stem, anyVersion := strings.TrimSuffix(config, path.Ext(config)), c.version.text == ""
	for _, file := range []string{stem + "-version.cmake", stem + "Version.cmake"} {
		if !isFile(c.Interp, file) {
			continue
		}
		err = c.InScope(func() error {
			for _, answer := range []string{"", "_UNSUITABLE", "_COMPATIBLE", "_EXACT"} {
				c.Unset("PACKAGE_VERSION" + answer)
			}
			c.Set("PACKAGE_FIND_NAME", c.name)
			c.version.define("PACKAGE_FIND_VERSION", c.Set)
			err := c.IncludeFile(file, true)
			version = c.Get("PACKAGE_VERSION")
			matches := c.Truthy("PACKAGE_VERSION_EXACT") || !c.exact && c.Truthy("PACKAGE_VERSION_COMPATIBLE")
			suitable = (anyVersion || matches) && !c.Truthy("PACKAGE_VERSION_UNSUITABLE")
			return err
		})
		return version, suitable, err
	}
	return "", anyVersion, nil
}

// load runs the accepted config file, or reports that there is none.
func (c *configSearch) load() error {
	found, reason := c.name+"_FOUND", c.name+"_NOT_FOUND_MESSAGE"
	var problem *diag.Diagnostic
	if c.file == "" {
		problem = c.absence()
		c.Unset(c.name + "_CONFIG")
	} else {
		if !c.Truthy(found) {
			c.Unset(found)
		}
		c.Unset(reason)
		defineVersion(c.name+"_VERSION", c.foundVersion, c.Set)
		if c.foundVersion == "" {
			c.Unset(c.name + "_VERSION")
		}
		if err := c.IncludeFile(c.file, !c.args.Has("NO_POLICY_SCOPE")); err != nil {
			return err
		}
		if verdict, given := c.LookupNormal(found); given && !value.IsOn(verdict) {
			problem = c.Errorf("Found package configuration file %s but it set %s to FALSE", c.file, found)
			if text := c.Get(reason); text != "" {
				problem = problem.WithNote("reason given by the package: %s", text)
			}
		}
		c.Set(c.name+"_CONFIG", c.file)
	}
	c.Set(found, value.Bit(problem == nil))
	c.Set(c.name+"_CONSIDERED_CONFIGS", value.Join(c.considered))
	c.Set(c.name+"_CONSIDERED_VERSIONS", value.Join(c.versionsOf))
	if problem == nil {
		return nil
	}
	if c.configOnly && len(c.considered) == 0 && !c.required && !c.quiet {
		c.Status("Could NOT find %s (missing: %s_DIR)", c.name, c.name)
		return nil
	}
	return c.fail(problem)
}

func (c *configSearch) absence() *diag.Diagnostic {
	hint := "install its development files, add their prefix to CMAKE_PREFIX_PATH, or set %s_DIR to the folder of its config file"
	if len(c.considered) > 0 {
		problem := c.Errorf("Could not find a configuration file for package %q that is compatible with requested version %q",
			c.name, c.version.text)
		for i, file := range c.considered {
			problem = problem.WithNote("considered %s, version: %s", file, c.versionsOf[i])
		}
		return problem.WithHint(hint, c.name)
	}
	problem := c.Errorf("Could not find a package configuration file provided by %q", c.name).
		WithNote("looked for %s", strings.Join(c.fileNames, ", ")).
		WithNote("under %s", Summary(c.prefixes))
	if !c.configOnly {
		problem = problem.WithNote("there is no Find%s.cmake in CMAKE_MODULE_PATH or among the standard modules", c.name)
	}
	return problem.WithHint(hint, c.name)
}

// fail makes a missing package an error, a warning or nothing, as the call asked.
func (r *request) fail(problem *diag.Diagnostic) error {
	switch {
	case r.required:
		return problem
	case r.quiet:
	default:
		problem.Severity = diag.Warning
		r.Emit(event.Diagnostic{Diagnostic: problem})
	}
	return nil
}
