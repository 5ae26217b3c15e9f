package cpack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

func includeCPack(in *interp.Interp) error {
	if in.Truthy("CPack_CMake_INCLUDED") {
		in.Warnf("CPack has already been included")
	}
	in.Set("CPack_CMake_INCLUDED", "1")
	if err := includeComponents(in); err != nil {
		return err
	}
	for _, name := range []string{"PACKAGE_DESCRIPTION_FILE", "RESOURCE_FILE_LICENSE", "RESOURCE_FILE_README", "RESOURCE_FILE_WELCOME"} {
		if file, ok := in.Lookup("CPACK_" + name); ok && !in.Exists(in.SourcePath(file)) && !in.Exists(in.BinaryPath(file)) {
			return in.Errorf("CPACK_%s names %q, which could not be found", name, file)
		}
	}
	setBinaryDefaults(in)
	if err := writeConfig(in, in.Get("CPACK_OUTPUT_CONFIG_FILE")); err != nil {
		return err
	}
	in.Project.Props.Set(model.PackageConfigProperty, in.BinaryPath(in.Get("CPACK_OUTPUT_CONFIG_FILE")), in.Origin())
	// The source package's settings stay in force afterwards, as they do under CMake.
	setSourceSettings(in)
	return writeConfig(in, in.Get("CPACK_SOURCE_OUTPUT_CONFIG_FILE"))
}

// setDefault sets CPACK_name unless the project has, and returns its value.
func setDefault(in *interp.Interp, name, text string) string {
	if given, ok := in.Lookup("CPACK_" + name); ok {
		return given
	}
	in.Set("CPACK_"+name, text)
	return text
}

func setBinaryDefaults(in *interp.Interp) {
	project, binaryDir := in.Get("CMAKE_PROJECT_NAME"), in.Get("CMAKE_BINARY_DIR")
	name := setDefault(in, "PACKAGE_NAME", project)
	version := setDefault(in, "PACKAGE_VERSION", defaultVersion(in))
	system := setDefault(in, "SYSTEM_NAME", systemName(in))
	setDefault(in, "PACKAGE_VENDOR", "Humanity")
	setDefault(in, "PACKAGE_DESCRIPTION_SUMMARY", cmp.Or(in.Get("CMAKE_PROJECT_DESCRIPTION"), project+" built using CMake"))
	if url := in.Get("CMAKE_PROJECT_HOMEPAGE_URL"); url != "" {
		setDefault(in, "PACKAGE_HOMEPAGE_URL", url)
	}
	setDefault(in, "PACKAGE_FILE_NAME", name+"-"+version+"-"+system)
	setDefault(in, "PACKAGE_INSTALL_DIRECTORY", name+" "+version)
	setDefault(in, "PACKAGE_RELOCATABLE", "true")
	setDefault(in, "TOPLEVEL_TAG", system)
	setDefault(in, "GENERATOR", value.Join(switchedGenerators(in)))
	setDefault(in, "SOURCE_GENERATOR", "TGZ")
	setDefault(in, "CMAKE_GENERATOR", in.Get("CMAKE_GENERATOR"))
	setDefault(in, "MODULE_PATH", in.Get("CMAKE_MODULE_PATH"))
	setDefault(in, "INSTALL_CMAKE_PROJECTS", value.Join([]string{binaryDir, project, "ALL", "/"}))
	setDefault(in, "INSTALL_PREFIX", in.Get("CMAKE_INSTALL_PREFIX"))
	setDefault(in, "SET_DESTDIR", "OFF")
	setDefault(in, "OUTPUT_CONFIG_FILE", binaryDir+"/CPackConfig.cmake")
	setDefault(in, "SOURCE_OUTPUT_CONFIG_FILE", binaryDir+"/CPackSourceConfig.cmake")
	if _, chosen := in.Lookup("CPACK_COMPONENTS_ALL"); chosen {
		in.Set("CPACK_COMPONENTS_ALL_SET_BY_USER", "TRUE")
	} else if components := in.Project.InstallComponents(); !slices.Equal(components, []string{"Unspecified"}) && !in.Truthy("CPACK_MONOLITHIC_INSTALL") {
		in.Set("CPACK_COMPONENTS_ALL", value.Join(components))
	}
}

// switchedGenerators returns those whose CPACK_BINARY_ switch is on. That of TGZ is unless it was set.
func switchedGenerators(in *interp.Interp) (generators []string) {
	const all = "7Z Bundle CygwinBinary DEB DragNDrop FREEBSD IFW INNOSETUP NSIS NuGet productbuild RPM STGZ TBZ2 TGZ TXZ TZ TZST WIX ZIP"
	for name := range strings.FieldsSeq(all) {
		text, set := in.Lookup("CPACK_BINARY_" + strings.ToUpper(strings.TrimSuffix(name, "Binary")))
		if value.IsOn(text) || !set && name == "TGZ" {
			generators = append(generators, name)
		}
	}
	return generators
}

func defaultVersion(in *interp.Interp) string {
	fallbacks := []string{"0", "1", "1"}
	if in.Get("CMAKE_PROJECT_VERSION_MAJOR") != "" {
		fallbacks = strings.Split(in.Get("CMAKE_PROJECT_VERSION"), ".")
	}
	var parts []string
	for i, part := range []string{"MAJOR", "MINOR", "PATCH"} {
		if i < len(fallbacks) {
			setDefault(in, "PACKAGE_VERSION_"+part, fallbacks[i])
		}
		if number := in.Get("CPACK_PACKAGE_VERSION_" + part); number != "" {
			parts = append(parts, number)
		}
	}
	return strings.Join(parts, ".")
}

func systemName(in *interp.Interp) string {
	switch system := in.Get("CMAKE_SYSTEM_NAME"); {
	case system != "Windows":
		return system
	case in.Get("CMAKE_SIZEOF_VOID_P") == "8":
		return "win64"
	}
	return "win32"
}

func setSourceSettings(in *interp.Interp) {
	setDefault(in, "SOURCE_INSTALLED_DIRECTORIES", in.Get("CMAKE_SOURCE_DIR")+";/")
	setDefault(in, "SOURCE_TOPLEVEL_TAG", in.Get("CPACK_SYSTEM_NAME")+"-Source")
	setDefault(in, "SOURCE_PACKAGE_FILE_NAME", in.Get("CPACK_PACKAGE_NAME")+"-"+in.Get("CPACK_PACKAGE_VERSION")+"-Source")
	setDefault(in, "SOURCE_IGNORE_FILES", "/[.](git|hg|svn)/;[.]swp$")
	for _, name := range strings.Fields("INSTALL_CMAKE_PROJECTS INSTALLED_DIRECTORIES GENERATOR TOPLEVEL_TAG PACKAGE_FILE_NAME IGNORE_FILES STRIP_FILES") {
		in.Set("CPACK_"+name, in.Get("CPACK_SOURCE_"+name))
	}
}

func writeConfig(in *interp.Interp, file string) error {
	names := slices.Concat(in.VariableNames(), in.Project.Cache.Names())
	slices.Sort(names)
	text := "# The project's CPack settings. Generated: configuring overwrites this file.\n"
	for _, name := range slices.Compact(names) {
		if strings.HasPrefix(name, "CPACK_") {
			text += assignment(in, name)
		}
	}
	return in.Host.WriteFile(in.BinaryPath(file), []byte(text), 0)
}

// assignment returns a set() of a variable. Without CPACK_VERBATIM_VARIABLES the project has escaped the value itself.
func assignment(in *interp.Interp, name string) string {
	text := in.Get(name)
	if in.Truthy("CPACK_VERBATIM_VARIABLES") {
		text = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(text)
	}
	return fmt.Sprintf("set(%s \"%s\")\n", name, text)
}
