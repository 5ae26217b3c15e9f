package support

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// FeatureSummary keeps everything in global properties, where projects may read and change it.

func featureSummaryModule(s *kit.Script) {
	for name, text := range map[string]string{
		"PKG_TYPES": "RUNTIME;OPTIONAL;RECOMMENDED;REQUIRED", "REQUIRED_PKG_TYPES": "REQUIRED", "DEFAULT_PKG_TYPE": "OPTIONAL",
	} {
		if !s.Project.Props.Has("FeatureSummary_" + name) {
			setGlobal(s, "FeatureSummary_"+name, text)
		}
	}
	s.Function("feature_summary", 0, featureSummary)
	s.Function("set_package_properties", 2, setPackageProperties)
	s.Function("add_feature_info", 3, addFeatureInfo)
	for _, name := range []string{"set_package_info", "set_feature_info"} {
		s.Function(name, 2, func(s *kit.Script, args []string) {
			for i, suffix := range []string{"_DESCRIPTION", "_URL", "_PURPOSE"}[:min(3, len(args)-1)] {
				setGlobal(s, "_CMAKE_"+args[0]+suffix, args[i+1])
			}
		})
	}
	for _, state := range []string{"enabled", "disabled"} {
		s.Function("print_"+state+"_features", 0, func(s *kit.Script, _ []string) {
			featureSummary(s, []string{"WHAT", strings.ToUpper(state) + "_FEATURES"})
		})
	}
}

func setGlobal(s *kit.Script, name, text string) { s.Project.Props.Set(name, text, s.Origin()) }

func globalList(s *kit.Script, name string) []string { return value.Split(s.Project.Props.Get(name)) }

func appendGlobal(s *kit.Script, name, text string) {
	setGlobal(s, name, value.Join(append(globalList(s, name), text)))
}

func addFeatureInfo(s *kit.Script, args []string) {
	list := "ENABLED_FEATURES"
	for _, condition := range value.Split(cmp.Or(args[1], "FALSE")) {
		if !holds(s, condition) {
			list = "DISABLED_FEATURES"
		}
	}
	appendGlobal(s, list, args[0])
	setGlobal(s, "_CMAKE_"+args[0]+"_DESCRIPTION", args[2])
}

func setPackageProperties(s *kit.Script, args []string) {
	if args[1] != "PROPERTIES" {
		s.Failf("set_package_properties needs PROPERTIES after the package's name")
	}
	parsed := interp.Keywords{Single: "DESCRIPTION URL PURPOSE TYPE"}.Parse(args[2:])
	prefix := "_CMAKE_" + args[0] + "_"
	for _, keyword := range []string{"DESCRIPTION", "URL"} {
		if text := parsed.Value(keyword); text != "" {
			setGlobal(s, prefix+keyword, text)
		}
	}
	if purpose := parsed.Value("PURPOSE"); purpose != "" {
		appendGlobal(s, prefix+"PURPOSE", purpose)
	}
	types := globalList(s, "FeatureSummary_PKG_TYPES")
	kind := parsed.Value("TYPE")
	if kind == "" {
		return
	}
	if !slices.Contains(types, kind) {
		s.Failf("the package TYPE %s is none of %s", kind, strings.Join(types, ", "))
	}
	if slices.Index(types, kind) > slices.Index(types, s.Project.Props.Get(prefix+"TYPE")) {
		setGlobal(s, prefix+"TYPE", kind)
	}
}

// summarySection is one list of the summary: features, or the packages of one type or of any.
type summarySection struct{ property, kind string }

func summarySections(s *kit.Script, what []string) []summarySection {
	types := globalList(s, "FeatureSummary_PKG_TYPES")
	if slices.Equal(what, []string{"ALL"}) {
		what = []string{"ENABLED_FEATURES"}
		for _, tail := range [][]string{{"_PACKAGES_FOUND", "DISABLED_FEATURES"}, {"_PACKAGES_NOT_FOUND"}} {
			for _, kind := range types {
				what = append(what, kind+tail[0])
			}
			what = append(what, tail[1:]...)
		}
	}
	var sections []summarySection
	for _, name := range what {
		section := summarySection{property: name}
		if kind, rest, ok := strings.Cut(name, "_PACKAGES_"); ok && slices.Contains(types, kind) {
			section = summarySection{"PACKAGES_" + rest, kind}
		}
		if !slices.Contains([]string{"ENABLED_FEATURES", "DISABLED_FEATURES", "PACKAGES_FOUND", "PACKAGES_NOT_FOUND"}, section.property) {
			s.Failf("feature_summary cannot list %s", name)
		}
		sections = append(sections, section)
	}
	return sections
}

func (section summarySection) heading(s *kit.Script) string {
	if state, ok := strings.CutSuffix(section.property, "_FEATURES"); ok {
		return "The following features have been " + strings.ToLower(state) + ":"
	}
	subject := cmp.Or(s.Project.Props.Get("FeatureSummary_"+section.kind+"_DESCRIPTION"), strings.TrimSpace(section.kind+" packages"))
	if section.property == "PACKAGES_FOUND" {
		return "The following " + subject + " have been found:"
	}
	return "The following " + subject + " have not been found:"
}

func (section summarySection) lines(s *kit.Script, withQuiet bool) string {
	props := &s.Project.Props
	var text strings.Builder
	for _, name := range distinct.Of(globalList(s, section.property)) {
		prefix := "_CMAKE_" + name + "_"
		kind := cmp.Or(props.Get(prefix+"TYPE"), props.Get("FeatureSummary_DEFAULT_PKG_TYPE"))
		hidden := props.Bool(prefix+"QUIET") && !withQuiet && !slices.Contains(globalList(s, "FeatureSummary_REQUIRED_PKG_TYPES"), kind)
		if section.kind != "" && section.kind != kind || hidden || props.Bool(prefix+"TRANSITIVE_DEPENDENCY") {
			continue
		}
		text.WriteString("\n * " + name)
		for _, part := range [][3]string{{"REQUIRED_VERSION", " (required version ", ")"}, {"DESCRIPTION", ", ", ""}, {"URL", ", <", ">"}} {
			if detail := props.Get(prefix + part[0]); detail != "" {
				text.WriteString(part[1] + detail + part[2])
			}
		}
		for _, purpose := range globalList(s, prefix+"PURPOSE") {
			text.WriteString("\n   " + purpose)
		}
	}
	return text.String()
}

func hasUntypedPackage(s *kit.Script) bool {
	return slices.ContainsFunc(slices.Concat(globalList(s, "PACKAGES_FOUND"), globalList(s, "PACKAGES_NOT_FOUND")), func(name string) bool {
		return s.Project.Props.Get("_CMAKE_"+name+"_TYPE") == ""
	})
}

func featureSummary(s *kit.Script, args []string) {
	parsed := s.Parse("feature_summary", interp.Keywords{
		Flags:  "APPEND INCLUDE_QUIET_PACKAGES FATAL_ON_MISSING_REQUIRED_PACKAGES QUIET_ON_EMPTY DEFAULT_DESCRIPTION",
		Single: "FILENAME VAR DESCRIPTION", Multi: "WHAT",
	}, args)
	sections := summarySections(s, parsed.Values("WHAT"))
	if len(sections) == 0 {
		s.Failf("feature_summary needs WHAT")
	}
	if kind := s.Project.Props.Get("FeatureSummary_DEFAULT_PKG_TYPE"); !slices.Contains(globalList(s, "FeatureSummary_PKG_TYPES"), kind) && hasUntypedPackage(s) {
		s.Failf("the default package type %s is not among FeatureSummary_PKG_TYPES", kind)
	}
	var parts []string
	incomplete := false
	for _, section := range sections {
		lines := section.lines(s, parsed.Has("INCLUDE_QUIET_PACKAGES"))
		if lines == "" {
			continue
		}
		if len(sections) > 1 || parsed.Has("DEFAULT_DESCRIPTION") {
			lines = section.heading(s) + "\n" + lines
		}
		parts = append(parts, lines+"\n")
		incomplete = incomplete || section.property == "PACKAGES_NOT_FOUND" &&
			slices.Contains(globalList(s, "FeatureSummary_REQUIRED_PKG_TYPES"), section.kind)
	}
	if len(parts) > 0 || !parsed.Has("QUIET_ON_EMPTY") {
		text := parsed.Value("DESCRIPTION") + strings.Join(parts, "\n-- ")
		switch {
		case parsed.Has("FILENAME") && parsed.Has("APPEND"):
			s.Run("file", "APPEND", s.BinaryPath(parsed.Value("FILENAME")), text)
		case parsed.Has("FILENAME"):
			s.Write(s.BinaryPath(parsed.Value("FILENAME")), text)
		case !parsed.Has("VAR"):
			s.Status("%s", text)
		}
		if parsed.Has("VAR") {
			s.Set(parsed.Value("VAR"), text)
		}
	}
	if incomplete && parsed.Has("FATAL_ON_MISSING_REQUIRED_PACKAGES") {
		s.Failf("feature_summary: REQUIRED packages are missing")
	}
}
