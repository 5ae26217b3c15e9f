package presets

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/cmpath"
)

// Configure is a configure preset with inheritance and macros resolved.
type Configure struct {
	BinaryDir string // absolute, or ""
	Defines   []request.Define
	Env       map[string]*string // nil removes a variable
}

// Step is a build, test or package preset: where it works, and the flags that it stands for.
type Step struct {
	BinaryDir string
	Env       map[string]*string
	Args      []string // of cmake --build, ctest or cpack
	// Targets and ToolArgs, which are the build tool's, belong to a build preset.
	Targets, ToolArgs []string
}

// ConfigureNames returns the configure presets that can be chosen here, sorted.
func (f *File) ConfigureNames() []string { return f.Names(configureKind) }

// Names returns the presets of one of Kinds that can be chosen here, sorted.
func (f *File) Names(kind string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.presets[kind])), func(name string) bool {
		if f.presets[kind][name].fields["hidden"] == true {
			return true
		}
		// A broken preset stays listed, so that choosing it shows what is wrong.
		fields, macros, err := f.open(kind, name)
		return err == nil && !macros.holds(fields["condition"]) && macros.err == nil
	})
}

// Configure returns one configure preset.
func (f *File) Configure(name string) (*Configure, error) {
	fields, macros, err := f.choose(configureKind, name)
	if err != nil {
		return nil, err
	}
	preset := &Configure{Env: macros.environment(), BinaryDir: f.absolute(macros.expand(fields.text("binaryDir")))}
	variables := fields.child("cacheVariables")
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		if variables[variable] != nil {
			preset.Defines = append(preset.Defines, macros.define(variable, variables[variable]))
		}
	}
	add := func(variable, entryType, text string) {
		if text != "" {
			preset.Defines = append(preset.Defines, request.Define{Name: variable, Type: entryType, Value: text})
		}
	}
	add("CMAKE_INSTALL_PREFIX", "PATH", f.absolute(macros.expand(fields.text("installDir"))))
	add("CMAKE_TOOLCHAIN_FILE", "FILEPATH", macros.expand(fields.text("toolchainFile")))
	add("CMAKE_GENERATOR", "INTERNAL", fields.text("generator"))
	add("CMAKE_GENERATOR_PLATFORM", "INTERNAL", fields.generatorSetting("architecture"))
	add("CMAKE_GENERATOR_TOOLSET", "INTERNAL", fields.generatorSetting("toolset"))
	preset.Defines = append(preset.Defines, request.WarningDefines(fields.warningFlags())...)
	return preset, f.failure(configureKind, name, macros)
}

// generatorSetting reads the architecture or the toolset. One that is "external" is only a hint to an editor.
func (o object) generatorSetting(key string) string {
	if o.child(key).text("strategy") == "external" {
		return ""
	}
	return cmp.Or(o.text(key), o.child(key).text("value"))
}

// warningFlags spells a configure preset's warnings and errors as CMake's flags.
func (o object) warningFlags() (flags []string) {
	for _, group := range [][3]string{{"warnings", "-W", "-Wno-"}, {"errors", "-Werror=", "-Wno-error="}} {
		for _, kind := range []string{"dev", "deprecated"} {
			switch o.child(group[0])[kind] {
			case true:
				flags = append(flags, group[1]+kind)
			case false:
				flags = append(flags, group[2]+kind)
			}
		}
	}
	return flags
}

// Build returns one build preset.
func (f *File) Build(name string) (*Step, error) {
	return f.step(buildKind, name, func(step *Step, fields object, macros *expander) {
		step.Args = macros.flags(fields, [][2]string{
			{"configuration", "--config"}, {"jobs", "--parallel"}, {"cleanFirst", "--clean-first"}, {"verbose", "--verbose"},
		})
		step.Targets, step.ToolArgs = macros.expandAll(fields.strings("targets")), macros.expandAll(fields.strings("nativeToolOptions"))
	})
}

// Test returns one test preset.
func (f *File) Test(name string) (*Step, error) {
	return f.step(testKind, name, func(step *Step, fields object, macros *expander) {
		include, exclude := fields.child("filter").child("include"), fields.child("filter").child("exclude")
		output, execution := fields.child("output"), fields.child("execution")
		step.Args = slices.Concat(
			macros.flags(fields, [][2]string{{"configuration", "-C"}}),
			macros.flags(include, [][2]string{{"name", "-R"}, {"label", "-L"}, {"useUnion", "-U"}, {"index", "-I"}}),
			macros.flags(exclude, [][2]string{{"name", "-E"}, {"label", "-LE"}}),
			macros.flags(exclude.child("fixtures"), [][2]string{{"any", "-FA"}, {"setup", "-FS"}, {"cleanup", "-FC"}}),
			macros.flags(output, [][2]string{
				{"outputOnFailure", "--output-on-failure"}, {"outputJUnitFile", "--output-junit"}, {"outputLogFile", "-O"}, {"quiet", "-Q"},
			}),
			macros.flags(execution, [][2]string{
				{"jobs", "-j"}, {"timeout", "--timeout"}, {"stopOnFailure", "--stop-on-failure"}, {"scheduleRandom", "--schedule-random"},
				{"resourceSpecFile", "--resource-spec-file"},
			}),
			composedTestFlags(include.child("index"), output, execution),
		)
		for _, setting := range macros.expandAll(fields.strings("overwriteConfigurationFile")) {
			step.Args = append(step.Args, "--overwrite", setting)
		}
	})
}

// composedTestFlags spells the fields of a test preset that are more than a flag and its value.
func composedTestFlags(index, output, execution object) (args []string) {
	if index != nil {
		listed, _ := index["specificTests"].([]any)
		var numbers []string
		for _, number := range append([]any{index["start"], index["end"], index["stride"]}, listed...) {
			numbers = append(numbers, numberText(number))
		}
		args = append(args, "-I", strings.Join(numbers, ","))
	}
	if verbosity := output.text("verbosity"); verbosity == "verbose" || verbosity == "extra" {
		args = append(args, "-V")
	}
	if output["labelSummary"] == false {
		args = append(args, "--no-label-summary")
	}
	if action := execution.text("noTestsAction"); action != "" && action != "default" {
		args = append(args, "--no-tests="+action)
	}
	if format := execution.text("showOnly"); format != "" {
		args = append(args, "--show-only="+format)
	}
	if repeat := execution.child("repeat"); repeat != nil {
		args = append(args, "--repeat", repeat.text("mode")+":"+numberText(repeat["count"]))
	}
	return args
}

// numberText spells a JSON number, and anything else as "".
func numberText(v any) string {
	if number, ok := v.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return ""
}

func (f *File) step(kind, name string, fill func(*Step, object, *expander)) (*Step, error) {
	fields, macros, err := f.choose(kind, name)
	if err != nil {
		return nil, err
	}
	configure, err := f.Configure(fields.text("configurePreset"))
	if err != nil {
		return nil, err
	}
	step := &Step{BinaryDir: configure.BinaryDir, Env: macros.environment()}
	fill(step, fields, macros)
	return step, f.failure(kind, name, macros)
}

// flags spells the fields that are set as the flags they are paired with.
func (x *expander) flags(fields object, pairs [][2]string) []string {
	var args []string
	for _, pair := range pairs {
		switch v := fields[pair[0]].(type) {
		case bool:
			if v {
				args = append(args, pair[1])
			}
		case float64:
			args = append(args, pair[1], numberText(v))
		case string:
			args = append(args, pair[1], x.expand(v))
		}
	}
	return args
}

func (x *expander) define(name string, v any) request.Define {
	define := request.Define{Name: name}
	if typed := asObject(v); typed != nil {
		define.Type, v = typed.text("type"), typed["value"]
	}
	switch v := v.(type) {
	case bool:
		define.Type, define.Value = cmp.Or(define.Type, "BOOL"), strings.ToUpper(strconv.FormatBool(v))
	case string:
		define.Value = x.expand(v)
	default:
		x.fail("cache variable %s must be a string or a boolean", name)
	}
	return define
}

func (f *File) choose(kind, name string) (object, *expander, error) {
	if known := f.Names(kind); !slices.Contains(known, name) {
		return nil, nil, request.Unknown(kind+" preset", name, known)
	}
	return f.open(kind, name)
}

// open returns a preset's fields after inheritance, and what expands its macros.
func (f *File) open(kind, name string) (object, *expander, error) {
	fields, err := f.inherit(kind, name, nil)
	if err != nil {
		return nil, nil, err
	}
	env, generator := fields.child("environment"), fields.text("generator")
	if _, linked := f.presets[configureKind][fields.text("configurePreset")]; linked && kind != configureKind {
		configure, err := f.inherit(configureKind, fields.text("configurePreset"), nil)
		if err != nil {
			return nil, nil, err
		}
		generator = configure.text("generator")
		if fields["inheritConfigureEnvironment"] != false {
			env = merge(env, configure.child("environment"))
		}
	}
	return fields, &expander{file: f, fileDir: path.Dir(f.presets[kind][name].file), preset: name, generator: generator, env: env}, nil
}

func (f *File) inherit(kind, name string, heirs []string) (object, error) {
	if fields, ok := f.inherited[[2]string{kind, name}]; ok {
		return fields, nil
	}
	preset := f.presets[kind][name]
	fields, heirs := preset.fields, append(heirs, name)
	for _, parent := range preset.fields.strings("inherits") {
		if _, known := f.presets[kind][parent]; !known || slices.Contains(heirs, parent) {
			return nil, diag.Errorf(diag.At(preset.file, 0), "preset %q inherits %q, which is unknown or leads back to it", name, parent)
		}
		inherited, err := f.inherit(kind, parent, heirs)
		if err != nil {
			return nil, err
		}
		fields = merge(fields, inherited)
	}
	f.inherited[[2]string{kind, name}] = fields
	return fields, nil
}

// merge returns own with the gaps filled from inherited. Groups of settings merge
// key by key; a single variable or condition is taken whole.
func merge(own, inherited object) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, inherited)
	maps.Copy(merged, own)
	for _, group := range []string{"cacheVariables", "variables", "environment", "filter", "include", "exclude", "output", "execution", "warnings", "errors"} {
		if own.child(group) != nil && inherited.child(group) != nil {
			merged[group] = merge(own.child(group), inherited.child(group))
		}
	}
	return merged
}

func (f *File) absolute(name string) string {
	if name == "" {
		return ""
	}
	return cmpath.Collapse(cmpath.Generic(name), f.sourceDir)
}

func (f *File) failure(kind, name string, macros *expander) error {
	if macros.err == nil {
		return nil
	}
	return diag.Errorf(diag.At(f.presets[kind][name].file, 0), "in preset %q: %w", name, macros.err)
}
