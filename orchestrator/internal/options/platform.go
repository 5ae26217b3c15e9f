package options

import (
	"cmp"
	"maps"
	"runtime"
	"slices"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/request"
	"ortbuild/platforms"
	"ortbuild/toolchain"
)

// applyPlatform finds the tools that the flags call for, before any of the project's files run.
func (r *Resolved) applyPlatform(world World, c request.Configuration, _ *Profile) error {
	searcher := interp.Searcher{Machine: world}
	given := func(name string) string {
		preset, _ := r.Lookup(name)
		return cmp.Or(Given(c, name), preset.Value)
	}
	if slices.Contains(c.Features, "java") && given("JAVA_HOME")+given("Java_JAVAC_EXECUTABLE") == "" {
		if _, err := toolchain.FindJavaCompiler(searcher); err != nil {
			return err
		}
	}
	name, source, err := platformName(searcher, c, given)
	if name == "" || err != nil {
		return err
	}
	target, known := platforms.FindTarget(name)
	if !known {
		var names []string
		for _, target := range platforms.Targets() {
			names = append(names, target.Name)
		}
		return request.Unknown("platform", name, names)
	}
	kit, err := toolchain.FindKit(searcher, target, given)
	if err != nil {
		return err
	}
	for _, variable := range slices.Sorted(maps.Keys(kit.Variables)) {
		r.set(variable, kit.Variables[variable], source)
	}
	if len(kit.Env) > 0 && r.Env == nil {
		r.Env = map[string]*string{}
	}
	for variable, text := range kit.Env {
		r.Env[variable] = &text
		world.Setenv(variable, text)
	}
	if kit.Summary != "" {
		r.announce("%s", kit.Summary)
	}
	return nil
}

// Given returns what a configuration's plain flags, such as -D and --toolchain, set a variable to.
func Given(c request.Configuration, name string) string {
	var flags Resolved
	flags.applyPlainFlags(c)
	setting, _ := flags.Lookup(name)
	return setting.Value
}

// platformName returns the platform that a configuration is for and the flag that says so, or "" for this machine as it is.
func platformName(searcher interp.Searcher, c request.Configuration, given func(string) string) (name, source string, err error) {
	wasm := slices.Contains(c.Features, "wasm")
	target, _ := platforms.FindTarget(c.Platform)
	switch {
	case wasm && c.Platform != "" && target.Family != "wasm":
		return "", "", request.Usagef("--wasm and --platform %s name different platforms", c.Platform)
	case wasm:
		return "wasm", "--wasm", nil
	case c.Platform != "" || runtime.GOOS != "windows":
		return c.Platform, "--platform " + c.Platform, nil
	}
	// On Windows a compiler is seldom on PATH, and Visual Studio's is meant.
	chosen := given("CMAKE_C_COMPILER") + given("CMAKE_CXX_COMPILER") + given("CMAKE_TOOLCHAIN_FILE") + searcher.Getenv("CC") + searcher.Getenv("CXX")
	architecture := given("CMAKE_GENERATOR_PLATFORM")
	if chosen != "" || architecture == "" && searcher.FindProgram([]string{"cl", "c++", "g++", "clang++"}) != "" {
		return "", "", nil
	}
	name = "windows-" + platforms.CPU(cmp.Or(architecture, platforms.Host().Processor))
	if target, _ = platforms.FindTarget(name); architecture == "" {
		// A project may need no compiler at all. One that does will say so.
		if _, err := toolchain.FindKit(searcher, target, given); err != nil {
			return "", "", nil
		}
	}
	return name, "Visual Studio", nil
}
