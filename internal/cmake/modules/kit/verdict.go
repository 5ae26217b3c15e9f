package kit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/commands/search"
	"ortbuild/internal/cmake/value"
)

// Verdict says what must hold for a package to count as found.
type Verdict struct {
	Name        string
	Required    []string // variables that must be true; the first one's value is shown
	Version     string   // "" when unknown
	HasVersion  bool     // the module gave a version, so that "" suits no request
	IgnoreRange bool     // the module can only check the lower end of a range
	Components  bool     // check <Name>_<component>_FOUND
	ConfigMode  bool     // the module wraps find_package(CONFIG)
	Headline    string   // replaces "Could NOT find <Name>"
	Reason      string   // added to a failure
	Hint        string   // the remedy, for an error
}

// Conclude sets <Name>_FOUND and <NAME>_FOUND, tells the user, fails the script
// if a required package is missing, and reports whether it was found.
func (s *Script) Conclude(v Verdict) bool {
	if s.Failed() {
		return false
	}
	if v.ConfigMode {
		v.Required = slices.Insert(slices.Clone(v.Required), 0, v.Name+"_CONFIG")
		v.Version = s.Get(v.Name + "_VERSION")
	}
	missing := slices.DeleteFunc(slices.Clone(v.Required), s.Truthy)
	components, absent := "", []string(nil)
	if v.Components {
		components, absent = s.componentReport(v.Name)
	}
	versionOK, versionNote := s.CheckVersion(v.Name, v.Version, v.IgnoreRange)
	if v.HasVersion && v.Version == "" && s.Truthy(v.Name+"_FIND_VERSION_COUNT") {
		versionOK = false
	}
	found := len(missing)+len(absent) == 0 && versionOK
	s.SetBool(v.Name+"_FOUND", found)
	s.SetBool(strings.ToUpper(v.Name)+"_FOUND", found)

	shown, details := "", ""
	for _, name := range v.Required {
		shown, details = cmp.Or(shown, s.Found(name)), details+"["+s.Get(name)+"]"
	}
	headline := cmp.Or(v.Headline, "Could NOT find "+v.Name)
	switch {
	case found:
		s.ReportFound(v.Name, sentence("Found "+v.Name+":", shown, versionNote, components),
			fmt.Sprintf("%s[%s][v%s(%s)]", details, components, v.Version, s.Get(v.Name+"_FIND_VERSION")))
	case !versionOK:
		s.reportMissing(v, sentence(headline+":", versionNote, "(found "+cmp.Or(shown, "nothing else")+")"), nil)
	default:
		s.reportMissing(v, sentence(headline, "(missing: "+strings.Join(slices.Concat(missing, absent), " ")+")", versionNote), missing)
	}
	return found
}

func sentence(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// componentReport describes the requested components, and returns the required ones that are missing.
func (s *Script) componentReport(name string) (report string, absent []string) {
	var found, missing []string
	for _, component := range s.List(name + "_FIND_COMPONENTS") {
		if s.Truthy(name + "_" + component + "_FOUND") {
			found = append(found, component)
			continue
		}
		missing = append(missing, component)
		if s.Truthy(name + "_FIND_REQUIRED_" + component) {
			absent = append(absent, component)
		}
	}
	if len(found) > 0 {
		report = "found components: " + strings.Join(found, " ")
	}
	if len(missing) > 0 {
		report = sentence(report, "missing components:", strings.Join(missing, " "))
	}
	return report, absent
}

// CheckVersion compares a version with the one that find_package(name) asked for, and words the outcome.
func (s *Script) CheckVersion(name, version string, ignoreRange bool) (suitable bool, note string) {
	prefix := name + "_FIND_VERSION"
	wanted := s.Get(prefix)
	switch {
	case wanted == "" && version == "":
		return true, ""
	case wanted == "":
		return true, fmt.Sprintf("(found version %q)", version)
	case version == "":
		return true, fmt.Sprintf("(Required is at least version %q)", wanted)
	}
	suitable = value.CompareVersions(version, wanted) >= 0
	met, unmet := fmt.Sprintf("minimum required is %q", wanted), fmt.Sprintf("required is at least %q", wanted)
	if span := s.Get(prefix + "_RANGE"); span != "" && !ignoreRange {
		order := value.CompareVersions(version, s.Get(prefix+"_MAX"))
		suitable = suitable && (order < 0 || order == 0 && s.Get(prefix+"_RANGE_MAX") == "INCLUDE")
		met = fmt.Sprintf("required range is %q", span)
		unmet = met
	} else if s.Truthy(prefix + "_EXACT") {
		// Only as many parts count as were asked for: 1.2.3 is exactly 1.2.
		parts := strings.Split(version, ".")
		parts = parts[:min(len(parts), strings.Count(wanted, ".")+1)]
		suitable = value.CompareVersions(strings.Join(parts, "."), wanted) == 0
		if suitable {
			return true, fmt.Sprintf("(found suitable exact version %q)", version)
		}
		unmet = fmt.Sprintf("required is exact version %q", wanted)
	}
	if suitable {
		return true, fmt.Sprintf("(found suitable version %q, %s)", version, met)
	}
	return false, fmt.Sprintf("Found unsuitable version %q, but %s", version, unmet)
}

// ReportFound prints a message about a package, unless that was asked for quietly or reported with the same details.
func (s *Script) ReportFound(name, message, details string) {
	entry := "FIND_PACKAGE_MESSAGE_DETAILS_" + name
	details = strings.ReplaceAll(details, "\n", "")
	if !s.Truthy(name+"_FIND_QUIETLY") && s.Get(entry) != details {
		s.Status("%s", message)
		s.SetCache(entry, details, "INTERNAL", "Details about finding "+name, true)
	}
}

func (s *Script) reportMissing(v Verdict, message string, missing []string) {
	if v.Reason != "" {
		message += "\n    Reason given by package: " + v.Reason
	}
	if !s.Truthy(v.Name + "_FIND_REQUIRED") {
		if !s.Truthy(v.Name + "_FIND_QUIETLY") {
			s.Status("%s", message)
		}
		return
	}
	problem := s.Errorf("%s", message)
	for _, name := range missing {
		for _, variable := range []string{name, name + "_RELEASE", strings.TrimSuffix(name, "CONFIG") + "DIR"} {
			if folders := search.Looked(s.Interp, variable); len(folders) > 0 {
				problem = problem.WithNote("looked for %s in %s", name, search.Summary(folders))
			}
		}
	}
	s.Fail(problem.WithHint("%s", cmp.Or(v.Hint,
		"install the development files of "+v.Name+", or add their prefix to CMAKE_PREFIX_PATH")))
}

// Decline ends a search that is beyond a Find module, for the reason given. An installed CMake's module
// takes over. Without one the package counts as absent, with a warning even for a QUIET call.
func (s *Script) Decline(name, reason string) {
	if s.Failed() {
		return
	}
	borrowed, err := s.IncludeFallback("Find" + name)
	s.Fail(err)
	if borrowed {
		return
	}
	const hint = "to use it, set ORTBUILD_CMAKE_MODULES to the Modules folder of an installed CMake"
	s.Emit(event.Diagnostic{Diagnostic: diag.Warningf(s.Origin(), "%s counts as absent: %s", name, reason).WithHint(hint)})
	s.SetBool(name+"_FOUND", false)
	s.Conclude(Verdict{Name: name, Required: []string{name + "_FOUND"}, Hint: hint})
}
