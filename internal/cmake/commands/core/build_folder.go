package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/interp"
)

// loadCache takes values from another build folder's cache.
func loadCache(call *interp.Call) error {
	args := call.Args
	prefixed := len(args) > 1 && args[1] == "READ_WITH_PREFIX"
	if len(args) == 0 || prefixed && len(args) < 3 {
		return usage(call, "<folder> READ_WITH_PREFIX <prefix> <entry>...")
	}
	parsed := interp.Keywords{Multi: "EXCLUDE INCLUDE_INTERNALS"}.Parse(args)
	folders := parsed.Rest
	if prefixed {
		folders = args[:1]
	}
	for _, folder := range folders {
		file := call.BinaryPath(folder + "/CMakeCache.txt")
		data, err := call.Host.ReadFile(file)
		if err != nil {
			if prefixed {
				return fmt.Errorf("cannot read %s: %w", file, err)
			}
			continue // as in CMake, the old form overlooks a folder with no cache
		}
		cache, err := cachefile.Parse(file, data)
		if err != nil {
			return err
		}
		for _, name := range cache.Names() {
			switch entry := cache[name]; {
			case prefixed && !slices.Contains(args[3:], name):
			case prefixed && entry.Value == "":
				call.Unset(args[2] + name)
			case prefixed:
				call.Set(args[2]+name, entry.Value)
			case slices.Contains(parsed.Values("EXCLUDE"), name):
			case entry.Type != "INTERNAL" || slices.Contains(parsed.Values("INCLUDE_INTERNALS"), name):
				call.SetCache(name, entry.Value, "INTERNAL", "Loaded from "+file, true)
			}
		}
	}
	return nil
}

// buildCommand gives the command line that builds the current project.
func buildCommand(call *interp.Call) error {
	const shape = "<variable> [CONFIGURATION <config>] [PARALLEL_LEVEL <n>] [TARGET <target>]"
	if len(call.Args) == 0 {
		return usage(call, shape)
	}
	name, legacy := call.Args[0], len(call.Args) == 2 // the old form names a make program, which is ignored
	parsed := interp.Keywords{Single: "CONFIGURATION PARALLEL_LEVEL TARGET PROJECT_NAME"}.Parse(call.Args[1:])
	if len(parsed.Rest) > 0 && !legacy {
		return usage(call, shape)
	}
	preferred, _ := call.Host.LookupEnv("CMAKE_CONFIG_TYPE")
	program := call.Get("CMAKE_COMMAND")
	line := choose(strings.Contains(program, " "), `"`+program+`"`, program) +
		` --build . --config "` + cmp.Or(parsed.Value("CONFIGURATION"), preferred, "Release") + `"`
	if level := parsed.Value("PARALLEL_LEVEL"); level != "" {
		line += ` --parallel "` + level + `"`
	}
	if target := parsed.Value("TARGET"); target != "" {
		line += ` --target "` + target + `"`
	}
	if !legacy {
		call.Set(name, line)
	} else if _, defined := call.Lookup(name); !defined {
		call.SetCache(name, line, "STRING", "The command that builds the whole project.", false)
	}
	return nil
}
