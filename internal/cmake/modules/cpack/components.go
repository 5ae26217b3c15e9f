package cpack

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func includeComponents(in *interp.Interp) error {
	in.Set("CPackComponent_CMake_INCLUDED", "1")
	in.Define("cpack_add_component", describe("CPACK_COMPONENT_", interp.Keywords{
		Flags: "HIDDEN REQUIRED DISABLED DOWNLOADED", Single: "DISPLAY_NAME DESCRIPTION GROUP ARCHIVE_FILE PLIST", Multi: "DEPENDS INSTALL_TYPES",
	}))
	in.Define("cpack_add_component_group", describe("CPACK_COMPONENT_GROUP_", interp.Keywords{
		Flags: "EXPANDED BOLD_TITLE", Single: "DISPLAY_NAME DESCRIPTION PARENT_GROUP",
	}))
	in.Define("cpack_add_install_type", describe("CPACK_INSTALL_TYPE_", interp.Keywords{Single: "DISPLAY_NAME"}))
	in.Define("cpack_configure_downloads", configureDownloads)
	return nil
}

// describe returns a command that stores its options as <prefix><NAME>_<KEYWORD>.
func describe(prefix string, keywords interp.Keywords) interp.Command {
	return func(call *interp.Call) error {
		if len(call.Args) == 0 {
			return call.Errorf("%s needs a name", call.Name)
		}
		args, settings := keywords.Parse(call.Args[1:]), map[string]string{}
		for keyword := range strings.FieldsSeq(keywords.Flags + " " + keywords.Single + " " + keywords.Multi) {
			text := value.Join(args.Values(keyword))
			if slices.Contains(strings.Fields(keywords.Flags), keyword) {
				text = "TRUE"
			}
			if args.Has(keyword) {
				settings[prefix+strings.ToUpper(call.Args[0])+"_"+keyword] = text
			}
		}
		if call.Name == "cpack_add_component" && call.Truthy("CPack_CMake_INCLUDED") && !call.Truthy("CPACK_COMPONENTS_ALL_SET_BY_USER") {
			settings["CPACK_COMPONENTS_ALL"] = value.Join(call.Project.InstallComponents())
		}
		return store(call.Interp, settings)
	}
}

func configureDownloads(call *interp.Call) error {
	if len(call.Args) == 0 {
		return call.Errorf("%s needs a site", call.Name)
	}
	args := interp.Keywords{Flags: "ALL ADD_REMOVE NO_ADD_REMOVE", Single: "UPLOAD_DIRECTORY"}.Parse(call.Args[1:])
	settings := map[string]string{"CPACK_DOWNLOAD_SITE": call.Args[0], "CPACK_UPLOAD_DIRECTORY": args.Value("UPLOAD_DIRECTORY")}
	for flag, name := range map[string]string{"ALL": "CPACK_DOWNLOAD_ALL", "ADD_REMOVE": "CPACK_ADD_REMOVE"} {
		if args.Has(flag) {
			settings[name] = "TRUE"
		}
	}
	return store(call.Interp, settings)
}

// store sets variables and, if include(CPack) has already written the settings, adds them there.
func store(in *interp.Interp, settings map[string]string) error {
	var lines []string
	for name, text := range settings {
		in.Set(name, text)
		lines = append(lines, assignment(in, name))
	}
	if !in.Truthy("CPack_CMake_INCLUDED") {
		return nil
	}
	slices.Sort(lines)
	return in.Host.AppendFile(in.BinaryPath(in.Get("CPACK_OUTPUT_CONFIG_FILE")), []byte(strings.Join(lines, "")))
}
