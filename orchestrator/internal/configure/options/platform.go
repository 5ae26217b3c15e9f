package options

import (
	"cmp"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/platforms"
	"ortbuild/toolchain"
)

// applyPlatform finds the tools that the flags call for, before any of the project's files run.
func (r *Resolved) applyPlatform(world World, c request.Configuration, _ *Profile) error {
	searcher, given := interp.Searcher{Machine: world}, r.valuesSoFar(world, c)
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
	r.KitEnv = kit.Env
	for variable, text := range kit.Env {
		r.Env[variable] = &text
		world.Setenv(variable, text)
	}
	if kit.Summary != "" {
		r.announce("%s", kit.Summary)
	}
	return nil
}

// requireJDK follows applyFeatures, so that nobody installs a JDK only to learn that --java means nothing for the project.
func (r *Resolved) requireJDK(world World, c request.Configuration, _ *Profile) error {
	if !slices.Contains(c.Features, "java") {
		return nil
	}
	if given := r.valuesSoFar(world, c); given("JAVA_HOME")+given("Java_JAVAC_EXECUTABLE") != "" {
		return nil
	}
	_, err := toolchain.FindJavaCompiler(interp.Searcher{Machine: world})
	return err
}

// valuesSoFar returns a lookup of variables in the plain flags, then in the steps already applied, then in the folder.
func (r *Resolved) valuesSoFar(world World, c request.Configuration) func(name string) string {
	kept := keptValues(world, c)
	return func(name string) string {
		setting, _ := r.Lookup(name)
		if entry := kept[name]; entry != nil && setting.Value == "" {
			setting.Value = entry.Value
		}
		return cmp.Or(Given(c, name), setting.Value)
	}
}

// Given returns what a configuration's plain flags, such as -D and --toolchain, set a variable to.
func Given(c request.Configuration, name string) string {
	flags := Resolved{profile: &Profile{}}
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
	case c.Platform != "":
		return c.Platform, "--platform " + c.Platform, nil
	}
	return microsoftPlatform(searcher, given), "Visual Studio", nil
}

// microsoftPlatform returns the platform that is meant when the compiler is, or
// will be, one of Microsoft's family: they need its environment, and -A names their processor.
func microsoftPlatform(searcher interp.Searcher, given func(string) string) string {
	architecture, compiler := given("CMAKE_GENERATOR_PLATFORM"), cmp.Or(given("CMAKE_CXX_COMPILER"), given("CMAKE_C_COMPILER"))
	if runtime.GOOS != "windows" && (architecture == "" || compiler == "") || given("CMAKE_TOOLCHAIN_FILE") != "" {
		return ""
	}
	compiler = cmp.Or(compiler, searcher.Getenv("CXX"), searcher.Getenv("CC"))
	if compiler != "" && !toolchain.IsMicrosoftStyle(compiler) {
		return ""
	}
	architecture, _, _ = strings.Cut(architecture, ",")
	name := "windows-" + platforms.CPU(cmp.Or(architecture, platforms.Host().Processor))
	if architecture != "" {
		return name
	}
	if searcher.Getenv("INCLUDE") != "" || compiler == "" && searcher.FindProgram([]string{"c++", "g++", "clang++"}) != "" {
		return ""
	}
	// A project may need no compiler at all. One that does will say so.
	target, _ := platforms.FindTarget(name)
	if _, err := toolchain.FindKit(searcher, target, given); err != nil {
		return ""
	}
	return name
}

// keptValues returns what CMake's command line left in the folder. Only Windows
// needs it this early, to set up the environment of the compiler that was chosen then.
func keptValues(world World, c request.Configuration) model.Cache {
	if runtime.GOOS != "windows" || c.CMake == nil || c.Fresh {
		return nil
	}
	file := path.Join(c.BuildDir, CacheFile)
	data, _ := world.ReadFile(file) // a new folder has none
	cache, _ := cachefile.Parse(file, data)
	return cache
}
