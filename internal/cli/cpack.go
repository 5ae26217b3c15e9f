package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/presets"
	"ortbuild/orchestrator"
)

// cpackLine is a command line of cpack.
type cpackLine struct {
	request.Package
	dir, preset string
}

// runCPack answers to CPack's command line. Like CPack under Ninja, it builds nothing.
func (a *app) runCPack(args []string) error {
	switch {
	case slices.Contains(args, "--version"):
		_, err := fmt.Fprintf(a.stdout, "cpack version %s\n\nThis is ortbuild %s in CPack's place.\n", interp.Version, version())
		return err
	case slices.Contains(args, "--list-presets"):
		return listPresets(a, "", "package")
	}
	line, err := parseCPackLine(a.absolute("."), args)
	if err != nil {
		return err
	}
	var env map[string]*string
	if line.preset != "" {
		preset, err := stepPreset(a, (*presets.File).Package, line.preset)
		if err != nil {
			return err
		}
		if line, err = parseCPackLine(preset.BinaryDir, slices.Concat(preset.Args, args)); err != nil {
			return err
		}
		env = preset.Env
	}
	adjust := func(settings *request.Settings) { settings.Env = request.Overlay(settings.Env, env) }
	return a.withPlainSession(adjust, func(session *orchestrator.Session) error {
		folder, err := session.Reopen(a.ctx, line.dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		return a.pack(folder, line.Package)
	})
}

// parseCPackLine takes relative paths from dir, which is also the build folder unless --config lies in one.
func parseCPackLine(dir string, args []string) (*cpackLine, error) {
	variables := map[string]string{}
	line := &cpackLine{dir: dir, Package: request.Package{Variables: variables}}
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case words.option("-G"):
			line.Formats, words.err = parseFormats(words.value)
		case words.option("-C"):
			variables["CPACK_BUILD_CONFIG"] = words.value
		case words.option("-P"):
			variables["CPACK_PACKAGE_NAME"] = words.value
		case words.option("-R"):
			variables["CPACK_PACKAGE_VERSION"] = words.value
		case words.option("--vendor"):
			variables["CPACK_PACKAGE_VENDOR"] = words.value
		case words.option("-B"):
			variables["CPACK_PACKAGE_DIRECTORY"] = cmpath.Collapse(words.value, dir)
		case words.option("-D"):
			var define request.Define
			define, words.err = request.ParseDefine(words.value)
			variables[define.Name] = define.Value
		case words.option("--config"):
			line.SettingsFile = cmpath.Collapse(words.value, dir)
		case words.option("--preset"):
			line.preset = words.value
		case words.flag("-V", "--verbose", "--debug"):
		default:
			return nil, request.Usagef("ortbuild's cpack takes -G, -C, -D, -P, -R, -B, -V, --vendor, --config and --preset, not %s", words.rest[0])
		}
	}
	if line.SettingsFile != "" && orchestrator.IsBuildFolder(path.Dir(line.SettingsFile)) {
		line.dir = path.Dir(line.SettingsFile)
	}
	return line, words.err
}

// parseFormats reads a list of package formats.
func parseFormats(list string) ([]string, error) {
	known := orchestrator.PackageFormats()
	formats := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ';' })
	for _, format := range formats {
		if !slices.Contains(known, format) {
			return nil, request.Usagef("%q is no package format; they are %s", format, strings.Join(known, ", "))
		}
	}
	return formats, nil
}
