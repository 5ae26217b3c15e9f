package presets

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/diag"
	"ortbuild/internal/request"
)

// Configure is a configure preset with inheritance and macros resolved.
type Configure struct {
	BinaryDir string // absolute, or ""
	Defines   []request.Define
	Env       map[string]*string // nil removes a variable
}

// Step is a build or test preset: where it works, and the flags that it stands for.
type Step struct {
	BinaryDir string
	Env       map[string]*string
	Args      []string // of cmake --build, or of ctest
}

// ConfigureNames returns the configure presets that can be chosen here, sorted.
func (f *File) ConfigureNames() []string { return f.names(configureKind) }

func (f *File) names(kind string) []string {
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
	fields, macros, err := f.choose(configureKind, "configure preset", name)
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
	add("CMAKE_GENERATOR_PLATFORM", "INTERNAL", fields.text("architecture"))
	if architecture := fields.child("architecture"); architecture.text("strategy") != "external" {
		add("CMAKE_GENERATOR_PLATFORM", "INTERNAL", architecture.text("value"))
	}
	return preset, f.failure(configureKind, name, macros)
}

// Build returns one build preset.
func (f *File) Build(name string) (*Step, error) {
	return f.step(buildKind, "build preset", name, func(fields object, macros *expander) []string {
		args := macros.flags(fields, [][2]string{{"jobs", "--parallel"}, {"cleanFirst", "--clean-first"}, {"verbose", "--verbose"}})
		for _, target := range fields.strings("targets") {
			args = append(args, "--target", macros.expand(target))
		}
		return args
	})
}

// Test returns one test preset.
func (f *File) Test(name string) (*Step, error) {
	return f.step(testKind, "test preset", name, func(fields object, macros *expander) []string {
		return slices.Concat(
			macros.flags(fields, [][2]string{{"configuration", "-C"}}),
			macros.flags(fields.child("filter").child("include"), [][2]string{{"name", "-R"}, {"label", "-L"}}),
			macros.flags(fields.child("filter").child("exclude"), [][2]string{{"name", "-E"}, {"label", "-LE"}}),
			macros.flags(fields.child("output"), [][2]string{{"outputOnFailure", "--output-on-failure"}, {"outputJUnitFile", "--output-junit"}}),
			macros.flags(fields.child("execution"), [][2]string{{"jobs", "-j"}, {"timeout", "--timeout"}, {"stopOnFailure", "--stop-on-failure"}}),
		)
	})
}

func (f *File) step(kind, label, name string, args func(object, *expander) []string) (*Step, error) {
	fields, macros, err := f.choose(kind, label, name)
	if err != nil {
		return nil, err
	}
	configure, err := f.Configure(fields.text("configurePreset"))
	if err != nil {
		return nil, err
	}
	step := &Step{BinaryDir: configure.BinaryDir, Env: macros.environment(), Args: args(fields, macros)}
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
			args = append(args, pair[1], strconv.Itoa(int(v)))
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

func (f *File) choose(kind, label, name string) (object, *expander, error) {
	if known := f.names(kind); !slices.Contains(known, name) {
		return nil, nil, request.Unknown(label, name, known)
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
		if generator = configure.text("generator"); fields["inheritConfigureEnvironment"] != false {
			env = merge(env, configure.child("environment"))
		}
	}
	return fields, &expander{file: f, fileDir: path.Dir(f.presets[kind][name].file), preset: name, generator: generator, env: env}, nil
}

func (f *File) inherit(kind, name string, heirs []string) (object, error) {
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
	return fields, nil
}

// merge returns own with the gaps filled from inherited. Groups of settings merge
// key by key; a single variable or condition is taken whole.
func merge(own, inherited object) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, inherited)
	maps.Copy(merged, own)
	for _, group := range []string{"cacheVariables", "environment", "filter", "include", "exclude", "output", "execution"} {
		if own.child(group) != nil && inherited.child(group) != nil {
			merged[group] = merge(own.child(group), inherited.child(group))
		}
	}
	return merged
}

func (f *File) absolute(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return path.Join(f.sourceDir, name)
}

func (f *File) failure(kind, name string, macros *expander) error {
	if macros.err == nil {
		return nil
	}
	return diag.Errorf(diag.At(f.presets[kind][name].file, 0), "in preset %q: %w", name, macros.err)
}
