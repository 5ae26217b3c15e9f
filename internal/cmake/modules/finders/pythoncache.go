package finders

import (
	"strings"

	"ortbuild/internal/cmake/value"
)

// The interpreter that one call finds serves the later ones, in any directory, for as long as it suits
// them and the hints are the same. Otherwise the parts of one project could be built for different Pythons.

func (p python) hints() string {
	var settings []string
	for ending := range strings.FieldsSeq("ROOT_DIR FIND_STRATEGY FIND_VIRTUALENV FIND_UNVERSIONED_NAMES FIND_IMPLEMENTATIONS FIND_ABI") {
		settings = append(settings, p.Get(p.name(ending)))
	}
	return strings.Join(settings, "|")
}

func (p python) remember(facts *pythonFacts) {
	executable := "_" + p.name("EXECUTABLE-NOTFOUND")
	if facts != nil {
		executable = facts.Executable
	}
	p.SetCache("_"+p.name("EXECUTABLE"), executable, "INTERNAL", "The interpreter that was found.", true)
	p.SetCache("_"+p.name("HINTS_USED"), p.hints(), "INTERNAL", "The hints under which the interpreter was found.", true)
}

// remembered returns the interpreter of an earlier call, or "".
func (p python) remembered() string {
	if p.Get("_"+p.name("HINTS_USED")) != p.hints() {
		return ""
	}
	return p.Found("_" + p.name("EXECUTABLE"))
}

// offerArtifacts puts what was found into the cache, under the names by which a user chooses otherwise.
func (p python) offerArtifacts() {
	for _, artifact := range [][3]string{
		{"EXECUTABLE", "EXECUTABLE", "FILEPATH"}, {"LIBRARY", "LIBRARY_RELEASE", "FILEPATH"},
		{"INCLUDE_DIR", "INCLUDE_DIRS", "PATH"}, {"NumPy_INCLUDE_DIR", "NumPy_INCLUDE_DIRS", "PATH"},
	} {
		if found := value.Split(p.Found(p.name(artifact[1]))); len(found) > 0 {
			p.SetCache(p.name(artifact[0]), found[0], artifact[2], "A part of "+p.prefix, false)
		}
	}
}
