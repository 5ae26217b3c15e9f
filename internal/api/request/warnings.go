package request

import (
	"strconv"
	"strings"
)

// WarningFlags are CMake's flags that hide its two kinds of warning, show them, or make errors of them.
func WarningFlags() (flags []string) {
	for _, kind := range []string{"dev", "deprecated"} {
		flags = append(flags, "-W"+kind, "-Wno-"+kind, "-Werror="+kind, "-Wno-error="+kind)
	}
	return flags
}

// WarningDefines returns the cache values that some of WarningFlags, in their order, stand for.
func WarningDefines(flags []string) (defines []Define) {
	const hidden, shown, fatal = 1, 2, 3
	levels := map[string]int{}
	for _, flag := range flags {
		switch kind := flag[strings.LastIndexAny(flag, "W-=")+1:]; strings.TrimSuffix(flag, kind) {
		case "-W":
			levels[kind] = max(levels[kind], shown)
		case "-Wno-":
			levels[kind] = hidden
		case "-Werror=":
			levels[kind] = fatal
		case "-Wno-error=":
			levels[kind] = min(levels[kind], shown)
		}
	}
	add := func(name string, on bool) {
		defines = append(defines, Define{Name: name, Type: "INTERNAL", Value: strings.ToUpper(strconv.FormatBool(on))})
	}
	dev, deprecated := levels["dev"], levels["deprecated"]
	if dev != 0 {
		add("CMAKE_SUPPRESS_DEVELOPER_WARNINGS", dev == hidden)
		add("CMAKE_SUPPRESS_DEVELOPER_ERRORS", dev != fatal)
	}
	if deprecated == 0 {
		deprecated = dev
	}
	if deprecated != 0 {
		add("CMAKE_WARN_DEPRECATED", deprecated != hidden)
		add("CMAKE_ERROR_DEPRECATED", deprecated == fatal)
	}
	return defines
}
