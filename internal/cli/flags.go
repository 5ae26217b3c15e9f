package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator"
)

// The headings of the help page.
const (
	whatToBuild  = "What to build"
	howToWork    = "How to work"
	dependencies = "Dependencies"
	reports      = "Reports"
)

func textFlag(category, name, usage string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage}
}

func listFlag(category, name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Category: category, Name: name, Usage: usage, KeepSpace: true}
}

func switchFlag(category, name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}
}

func commonFlags() []cli.Flag {
	return append([]cli.Flag{
		textFlag(whatToBuild, "S", "the source folder `DIR` (default: the working folder)"),
		textFlag(whatToBuild, "B", "the build folder `DIR` (default: out/NAME); given alone, repeats DIR's last flags and environment, less any secrets in that"),
		listFlag(whatToBuild, "D", "set a cache variable, `NAME[:TYPE]=VALUE`"),
		textFlag(whatToBuild, "values-from", "copy the cache values of the build folder `DIR`, such as one that CMake made; -D overrides them"),
		textFlag(whatToBuild, "preset", "the preset `NAME` of CMakePresets.json or of the project's profile"),
		textFlag(whatToBuild, "config", "the build `TYPE`: Debug, Release, RelWithDebInfo or MinSizeRel"),
		switchFlag(whatToBuild, "cuda", "build the CUDA kernels"),
		textFlag(whatToBuild, "cuda-arch", "the GPU architectures, a `LIST` such as 80,90 (default: the GPU present)"),
		switchFlag(whatToBuild, "rocm", "build the HIP kernels, for AMD's GPUs"),
		textFlag(whatToBuild, "rocm-arch", "the AMD architectures, a `LIST` such as gfx90a,gfx1100 (default: the GPU present)"),
		switchFlag(whatToBuild, "java", "build the Java binding"),
		switchFlag(whatToBuild, "python", "build the Python module"),
		switchFlag(whatToBuild, "wasm", "build for WebAssembly with Emscripten"),
		textFlag(whatToBuild, "platform", "the target `NAME`, such as linux-arm64 or windows-x64"),
		textFlag(whatToBuild, "toolchain", "a CMake toolchain `FILE`"),
		textFlag(whatToBuild, "ops-config", "build only the operators that `FILE` lists"),
		switchFlag(whatToBuild, "relocatable", "also map __FILE__, so that more objects are shared between checkouts [$ORTBUILD_RELOCATABLE]"),
		switchFlag(whatToBuild, "no-fixups", "ignore the profile's fix-ups"),

		&cli.StringFlag{Category: howToWork, Name: "jobs", Aliases: []string{"j"}, Usage: "run `N` jobs at once (default: one for each processor) [$ORTBUILD_JOBS]"},
		switchFlag(howToWork, "keep-going", "go on after a failure", "k"),
		switchFlag(howToWork, "verbose", "show commands", "v"),
		textFlag(howToWork, "memory", "keep running jobs within `SIZE`, such as 16GB [$ORTBUILD_MEMORY]"),
		switchFlag(howToWork, "fresh", "configure again from nothing"),
		switchFlag(howToWork, "verify-cache", "run what the store could serve, and fail if the bytes differ [$ORTBUILD_VERIFY_CACHE]"),
		switchFlag(howToWork, "audit-inputs", "observe compilers and linkers, and fail if one uses a file that its key misses [$ORTBUILD_AUDIT_INPUTS]"),

		switchFlag(dependencies, "offline", "use no network [$ORTBUILD_OFFLINE]"),
		textFlag(dependencies, "mirror", "take downloads from `DIR|URL`, which holds HOST/PATH [$ORTBUILD_MIRROR]"),
		listFlag(dependencies, "dep", "take a dependency from a folder, `NAME=DIR`"),
		switchFlag(dependencies, "locked", "refuse anything that differs from ortbuild.lock [$ORTBUILD_LOCKED]"),
		listFlag(dependencies, "accept-hash", "check a dependency against another hash than the project's, `NAME=ALGORITHM=HEX` [$ORTBUILD_ACCEPT_HASH]"),

		textFlag(reports, "report", "write a JSON summary to `FILE`"),
		textFlag(reports, "trace", "write a Chrome trace to `FILE`"),
		textFlag(reports, "timings", "write an HTML page of where the time went to `FILE`"),
	}, remoteFlags()...)
}

// configuration reads the flags that say what to build.
func (a *app) configuration(c *cli.Context) (request.Configuration, error) {
	config := request.Configuration{
		SourceDir: a.absolute(c.String("S")), BuildDir: a.absolute(c.String("B")),
		Preset: c.String("preset"), BuildType: request.BuildType(c.String("config")), CUDAArch: c.String("cuda-arch"), ROCmArch: c.String("rocm-arch"),
		Platform: strings.ToLower(c.String("platform")), Toolchain: a.absolute(c.String("toolchain")),
		OpsConfig: a.absolute(c.String("ops-config")), Relocatable: c.Bool("relocatable"), NoFixups: c.Bool("no-fixups"),
		Fresh:    c.Bool("fresh"),
		Features: slices.DeleteFunc(request.FeatureNames(), func(feature string) bool { return !c.Bool(feature) }),
	}
	if dir := c.String("values-from"); dir != "" {
		var err error
		if config.Inherited, err = orchestrator.ValuesOf(a.absolute(dir)); err != nil {
			return config, err
		}
	}
	for _, text := range c.StringSlice("D") {
		define, err := request.ParseDefine(text)
		if err != nil {
			return config, err
		}
		config.Defines = append(config.Defines, define)
	}
	for _, text := range c.StringSlice("dep") {
		name, dir, _ := strings.Cut(text, "=")
		if name == "" || dir == "" {
			return config, request.Usagef("--dep %s needs the form NAME=DIR", text)
		}
		if config.Deps == nil {
			config.Deps = map[string]string{}
		}
		config.Deps[strings.ToLower(name)] = a.absolute(dir)
	}
	return config, nil
}

// flagValues gives a setting's flag if it was given, else its ORTBUILD_ variable.
// The stand-ins for cmake and ctest have no flags of ours, and pass a nil context.
type flagValues struct{ c *cli.Context }

func (f flagValues) text(name string) string {
	if f.c != nil && f.c.IsSet(name) {
		return f.c.String(name)
	}
	return os.Getenv("ORTBUILD_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")))
}

func (f flagValues) on(name string) bool { return !value.IsOff(f.text(name)) }

func (f flagValues) size(name string) (int64, error) {
	text := f.text(name)
	if text == "" {
		return 0, nil
	}
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return 0, request.Usagef("%q is no size for %s; write it like 512MB or 16GB", text, name)
	}
	return int64(size), nil
}

// settings reads the flags that say how to work. c may be nil.
func (a *app) settings(c *cli.Context) (request.Settings, error) {
	flags := flagValues{c}
	program, err := os.Executable()
	if err != nil {
		return request.Settings{}, fmt.Errorf("cannot find ortbuild's own binary: %w", err)
	}
	settings := request.Settings{
		WorkDir: filepath.ToSlash(a.workDir), Env: os.Environ(), Program: program,
		KeepGoing: flags.on("keep-going"), VerifyCache: flags.on("verify-cache"), AuditInputs: flags.on("audit-inputs"),
		CacheDir: a.absolute(flags.text("cache-dir")),
		Mirror:   flags.text("mirror"), Offline: flags.on("offline"), Locked: flags.on("locked"),
	}
	if !strings.Contains(settings.Mirror, "://") {
		settings.Mirror = a.absolute(settings.Mirror)
	}
	if c != nil && c.IsSet("accept-hash") {
		settings.Env = request.Overlay(settings.Env, map[string]*string{"ORTBUILD_ACCEPT_HASH": new(strings.Join(c.StringSlice("accept-hash"), ","))})
	}
	if c != nil && c.Bool("update") {
		settings.Env = append(settings.Env, "ORTBUILD_DEPS_UPDATE=1")
	}
	if settings.Jobs, err = parseJobs(flags.text("jobs")); err != nil {
		return settings, err
	}
	if settings.CacheSize, err = flags.size("cache-size"); err != nil {
		return settings, err
	}
	if settings.Remote, err = a.remoteSettings(flags); err != nil {
		return settings, err
	}
	settings.Memory, err = flags.size("memory")
	return settings, err
}

func parseJobs(text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	jobs, err := strconv.Atoi(text)
	if err != nil || jobs < 0 {
		return 0, request.Usagef("%q is no number of jobs", text)
	}
	return jobs, nil
}
