package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator"
)

// runCPack answers to CPack's command line. Like CPack under Ninja, it builds nothing.
func (a *app) runCPack(args []string) error {
	dir, config := a.absolute("."), ""
	var formats []string
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case words.flag("--version"):
			_, err := fmt.Fprintf(a.stdout, "cpack version %s\n\nThis is ortbuild %s in CPack's place.\n", interp.Version, version())
			return err
		case words.option("-G"):
			formats, words.err = parseFormats(words.value)
		case words.option("-C"):
			config = words.value
		case words.option("--config"):
			if dir = path.Dir(a.absolute(words.value)); path.Base(a.absolute(words.value)) != "CPackConfig.cmake" {
				return request.Usagef("ortbuild's cpack reads only a build folder's CPackConfig.cmake, not %s", words.value)
			}
		case words.flag("-V", "--verbose"):
		default:
			return request.Usagef("ortbuild's cpack takes only -G, -C, --config and -V, not %s", words.rest[0])
		}
	}
	if words.err != nil {
		return words.err
	}
	return a.withPlainSession(nil, func(session *orchestrator.Session) error {
		folder, err := session.Reopen(a.ctx, dir)
		if err != nil {
			return err
		}
		defer folder.Close()
		if held := folder.BuildType(); config != "" && held != "" && !strings.EqualFold(config, held) {
			return fmt.Errorf("%s holds the configuration %s; build %s first, with cmake --build --config", dir, held, config)
		}
		return a.pack(folder, formats)
	})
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
