package genex

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// addContext adds what depends on the configuration and on where the value is used.
func addContext(t table) {
	t["CONFIG"] = function{max: many, eager: config}
	t["CONFIGURATION"] = function{eager: config}
	t["BUILD_INTERFACE"], t["BUILD_LOCAL_INTERFACE"], t["INSTALL_INTERFACE"] = t["1"], t["1"], t["0"]
	t["OUTPUT_CONFIG"], t["COMMAND_CONFIG"] = t["1"].only(outermost), t["1"].only(outermost)
	t["LINK_ONLY"] = when(func(ctx *Context) bool { return !ctx.listsUsage() }).only(inTarget)
	t["COMPILE_ONLY"] = when((*Context).listsUsage).only(inTarget)
	t["HOST_LINK"], t["DEVICE_LINK"] = linkStep(false).only(inLinkOptions), linkStep(true).only(inLinkOptions)
	t["LINK_LIBRARY"], t["LINK_GROUP"] = linkFeature("LINK_LIBRARY").only(inLibraries), linkFeature("LINK_GROUP").only(inLibraries)
	t["INSTALL_PREFIX"] = function{eager: func(ctx *Context, _ []string) (string, error) {
		if ctx.InstallPrefix == "" {
			return "", fmt.Errorf("it may be used only in install(EXPORT), install(CODE) and INSTALL_NAME_DIR")
		}
		return ctx.InstallPrefix, nil
	}}
}

// addToolchain adds the questions about the platform, compilers and languages.
func addToolchain(t table) {
	t["PLATFORM_ID"] = variableQuery("CMAKE_SYSTEM_NAME", slices.Contains)
	for _, language := range []string{"C", "CXX", "CUDA", "OBJC", "OBJCXX", "Fortran", "HIP", "ISPC"} {
		variable := "CMAKE_" + language + "_COMPILER_"
		t[language+"_COMPILER_ID"] = function{max: many, eager: func(ctx *Context, args []string) (string, error) {
			return queryResult(args, ctx.variable(variable+"ID"), ctx.namesCompiler), nil
		}}.only(inTarget)
		t[language+"_COMPILER_FRONTEND_VARIANT"] = variableQuery(variable+"FRONTEND_VARIANT", slices.Contains).only(inTarget)
		t[language+"_COMPILER_VERSION"] = variableQuery(variable+"VERSION", func(wanted []string, version string) bool {
			return value.CompareVersions(wanted[0], version) == 0
		}).only(inTarget)
	}
	compiled, linked := func(ctx *Context) string { return ctx.Language }, func(ctx *Context) string { return ctx.LinkLanguage }
	t["COMPILE_LANGUAGE"], t["COMPILE_LANG_AND_ID"] = languageQuery(compiled).only(withLanguage), languageAndCompiler(compiled).only(inTargetWithLanguage)
	t["LINK_LANGUAGE"], t["LINK_LANG_AND_ID"] = languageQuery(linked).only(inLinkLanguageQuery), languageAndCompiler(linked).only(inLink)
	t["COMPILE_FEATURES"] = function{min: 1, max: many, eager: compileFeatures}
}

func languageQuery(current func(*Context) string) function {
	return function{max: many, eager: func(ctx *Context, args []string) (string, error) {
		ctx.dependOnHead()
		return queryResult(args, current(ctx), slices.Contains), nil
	}}
}

func languageAndCompiler(current func(*Context) string) function {
	return function{min: 2, max: many, eager: func(ctx *Context, args []string) (string, error) {
		ctx.dependOnHead()
		return value.Bit(current(ctx) == args[0] && ctx.namesCompiler(args[1:], ctx.variable("CMAKE_"+args[0]+"_COMPILER_ID"))), nil
	}}
}

// namesCompiler reports whether a compiler's ID is among names. Before CMP0044, letter case did not count.
func (ctx *Context) namesCompiler(names []string, id string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name == id || !ctx.isNew(44) && strings.EqualFold(name, id) })
}

// listsUsage reports whether libraries are being listed for their usage requirements.
func (ctx *Context) listsUsage() bool { return ctx.Site.ListsLibraries() && !ctx.Linking }

func (ctx *Context) variable(name string) string {
	if ctx.Dir == nil {
		return ""
	}
	text, ok := ctx.consumerDir().Lookup(name)
	if !ok && ctx.Head != nil {
		// A language may have been enabled below the directory that names it in an interface.
		return ctx.Head.Dir.Get(name)
	}
	return text
}

// consumerDir returns the directory whose compilers and imported targets an expression asks about.
// In a usage requirement other than the libraries, that is the consumer's.
func (ctx *Context) consumerDir() *model.Directory {
	if ctx.Head == nil || ctx.Current == nil || ctx.Site.ListsLibraries() {
		return ctx.Dir
	}
	ctx.dependOnHead()
	return ctx.Head.Dir
}

func (ctx *Context) isNew(policy model.Policy) bool {
	return ctx.Dir == nil || ctx.Dir.Policies.IsNew(policy)
}

func (ctx *Context) dependOnHead() {
	if ctx.Usage != nil {
		ctx.Usage.HeadSensitive = true
	}
}

// queryResult is actual itself without arguments, and else whether it matches them.
func queryResult(args []string, actual string, matches func([]string, string) bool) string {
	if len(args) == 0 {
		return actual
	}
	return value.Bit(matches(args, actual))
}

func variableQuery(variable string, matches func([]string, string) bool) function {
	return function{max: many, eager: func(ctx *Context, args []string) (string, error) {
		return queryResult(args, ctx.variable(variable), matches), nil
	}}
}

func config(ctx *Context, args []string) (string, error) {
	if len(args) > 0 && strings.ContainsFunc(args[0], func(r rune) bool { return !isWordRune(r) }) {
		return "", fmt.Errorf("%q is not the name of a configuration", args[0])
	}
	accepted := []string{ctx.Config}
	if ctx.Current != nil && ctx.Current.Imported && ctx.Resolver != nil {
		accepted = append(accepted, ctx.Resolver.StandInConfigs(ctx.Current)...)
	}
	return queryResult(args, ctx.Config, func(wanted []string, _ string) bool {
		return slices.ContainsFunc(wanted, func(name string) bool {
			return slices.ContainsFunc(accepted, func(actual string) bool { return strings.EqualFold(name, actual) })
		})
	}), nil
}

func isWordRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// The elements that DEVICE_LINK puts around its options, which the host compiler must not be handed.
const (
	DeviceLinkBegin = "<DEVICE_LINK>"
	DeviceLinkEnd   = "</DEVICE_LINK>"
)

func linkStep(device bool) function {
	return function{min: 1, max: many, eager: func(ctx *Context, args []string) (string, error) {
		ctx.dependOnHead()
		options := dropEmpty(value.Join(args))
		if ctx.DeviceLink != device || options == "" {
			return "", nil
		}
		if device {
			return DeviceLinkBegin + ";" + options + ";" + DeviceLinkEnd, nil
		}
		return options, nil
	}}
}

// linkFeature returns LINK_LIBRARY or LINK_GROUP. When linking, the libraries come
// between the elements <KIND:feature> and </KIND:feature>; otherwise they come bare.
func linkFeature(kind string) function {
	return function{min: 1, max: many, eager: func(ctx *Context, args []string) (string, error) {
		items := value.Split(value.Join(args))
		if len(items) == 0 || strings.ContainsFunc(items[0], func(r rune) bool { return !isWordRune(r) }) {
			return "", fmt.Errorf("the first parameter must name a feature")
		}
		feature, items := items[0], items[1:]
		begin, end := "<"+kind+":"+feature+">", "</"+kind+":"+feature+">"
		if kind == "LINK_LIBRARY" {
			items = slices.DeleteFunc(items, func(item string) bool { return item == begin || item == end })
		}
		for _, item := range items {
			if strings.HasPrefix(item, "<"+kind+":") || strings.HasPrefix(item, "<LINK_GROUP:") {
				return "", fmt.Errorf("$%s cannot be nested in it", item)
			}
		}
		if len(items) == 0 || !ctx.Linking {
			return value.Join(items), nil
		}
		return begin + ";" + value.Join(items) + ";" + end, nil
	}}
}

// compileFeatures tells whether the standard in effect for the head target has the features.
func compileFeatures(ctx *Context, args []string) (string, error) {
	if ctx.Head == nil {
		return "", fmt.Errorf("it may be used only for a target that is compiled")
	}
	ctx.dependOnHead()
	for _, feature := range value.Split(value.Join(args)) {
		language, known := model.FeatureLanguage(feature)
		if !known {
			return "", fmt.Errorf("%q is not a compile feature", feature)
		}
		if !slices.Contains(value.Split(ctx.variable("CMAKE_"+language+"_COMPILE_FEATURES")), feature) {
			return "0", nil
		}
		if model.CompareStandards(model.FeatureStandard(feature, ctx.variable), ctx.standard(language)) > 0 {
			return "0", nil
		}
	}
	return "1", nil
}

// standard returns the language standard that the head target is compiled with.
func (ctx *Context) standard(language string) string {
	latest, ok := ctx.Head.Props.Lookup(language + "_STANDARD")
	if !ok {
		latest = ctx.variable("CMAKE_" + language + "_STANDARD_DEFAULT")
	}
	for _, feature := range value.Split(Strip(ctx.Head.Props.Get("COMPILE_FEATURES"))) {
		needed := model.FeatureStandard(feature, ctx.variable)
		if owner, _ := model.FeatureLanguage(feature); owner == language && model.CompareStandards(needed, latest) > 0 {
			latest = needed
		}
	}
	return latest
}
