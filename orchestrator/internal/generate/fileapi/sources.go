package fileapi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/targets"
)

// sourceList is a target's sources, and the groups that refer to them by index.
type sourceList struct {
	*target
	sources, sourceGroups, compileGroups []object
	groupNames, groupSettings            table[string]
	named                                map[string]string // the source group of each file that one lists
	// plain holds, by language, the compile group of the sources that have no properties.
	plain map[string]int
}

func (d *target) addSources(o object) {
	list := &sourceList{target: d, sources: []object{}, named: map[string]string{}, plain: map[string]int{}}
	for _, group := range d.t.Dir.SourceGroups {
		for _, file := range group.Files {
			list.named[file] = group.Name
		}
	}
	set, fileSets, setOf := d.t.Sources.Set(), []object{}, map[string]*int{}
	for i, fileSet := range d.t.FileSets {
		fileSets = append(fileSets, object{
			"name": fileSet.Name, "type": fileSet.Type, "visibility": fileSet.Visibility, "baseDirectories": d.baseDirs(d.t, fileSet),
		})
		for _, file := range d.t.Sources.FileSet(d.t.Context(""), fileSet).Files {
			setOf[file.Text] = &i
		}
	}
	listed, compiled := map[*targets.Source]bool{}, map[*targets.Source]bool{}
	for _, src := range set.All {
		listed[src] = true
	}
	for _, src := range set.Compiled {
		compiled[src] = d.t.Compiles()
		if !listed[src] { // a unity source, or that of a precompiled header
			list.addCompiled(list.addComposed(src.Text), src)
		}
	}
	for _, src := range set.All {
		source := d.traced(list.add(src.Text), src.Item).with("fileSetIndex", setOf[src.Text])
		source.with("isGenerated", d.planner.IsGenerated(src.Text))
		if compiled[src] {
			list.addCompiled(source, src)
		}
	}
	for _, src := range set.Compiled {
		if src.Creates != nil {
			list.addComposed(src.Creates.Header)
		}
	}
	list.addRules()
	o["sources"] = list.sources
	o.with("sourceGroups", list.sourceGroups).with("compileGroups", list.compileGroups).with("fileSets", fileSets)
}

func (c *codemodel) baseDirs(t *targets.Target, set *model.FileSet) []string {
	dirs := []string{}
	for _, dir := range t.Sources.FileSet(t.Context(""), set).BaseDirs {
		dirs = append(dirs, c.inSource(dir))
	}
	return dirs
}

// addRules adds the files that stand for custom commands, by which editors know of those.
func (l *sourceList) addRules() {
	if l.t.Type == model.Utility {
		name := l.t.Order.CommandName()
		l.add(name).with("backtrace", l.traces.of(l.t.Origin)).with("isGenerated", true)
		if config := l.planner.Config; config != "" {
			name = strings.TrimSuffix(name, config) + "(CONFIG)"
		}
		l.addComposed(name+".rule").with("isGenerated", true)
	}
	for _, custom := range l.customs() {
		if custom.MainDependency == "" {
			l.addComposed(custom.OutputFiles[0]+".rule").with("isGenerated", true)
		}
	}
}

// customs returns the target's custom commands: those that make its sources, then by name those that it only depends on.
func (d *target) customs() []*targets.Custom {
	listed := map[string]bool{}
	for _, src := range d.t.Sources.Set().All {
		listed[src.Text] = true
	}
	rank := func(custom *targets.Custom) string {
		if slices.ContainsFunc(custom.OutputFiles, func(file string) bool { return listed[file] }) {
			return ""
		}
		return custom.OutputFiles[0]
	}
	customs := slices.DeleteFunc(slices.Clone(d.t.Order.Customs), func(custom *targets.Custom) bool { return len(custom.OutputFiles) == 0 })
	slices.SortStableFunc(customs, func(a, b *targets.Custom) int { return strings.Compare(rank(a), rank(b)) })
	return customs
}

func (l *sourceList) add(file string) object {
	name := l.groupOf(file)
	group := l.groupNames.index(name)
	if group == len(l.sourceGroups) {
		l.sourceGroups = append(l.sourceGroups, object{"name": name})
	}
	appendIndex(l.sourceGroups[group], "sourceIndexes", len(l.sources))
	source := object{"path": l.inSource(file), "sourceGroupIndex": group}
	l.sources = append(l.sources, source)
	return source
}

// addComposed adds a file that no line of the project names.
func (l *sourceList) addComposed(file string) object {
	source := l.add(file)
	source["backtrace"] = l.traces.file(l.t.Dir.SourceDir+"/CMakeLists.txt", -1)
	return source
}

// groupOf prefers a group that lists the file, then the last whose pattern matches, then one for its extension.
func (l *sourceList) groupOf(file string) string {
	if name, listed := l.named[file]; listed {
		return name
	}
	for _, group := range slices.Backward(l.t.Dir.SourceGroups) {
		if group.Pattern != nil && group.Pattern.MatchString(file) {
			return group.Name
		}
	}
	switch extension := strings.TrimPrefix(path.Ext(file), "."); extension {
	case "c", "C", "c++", "cc", "cpp", "cxx", "cu", "ixx", "cppm", "mpp", "m", "M", "mm", "f", "F", "f90", "rc", "def", "idl", "bat":
		return "Source Files"
	case "h", "hh", "h++", "hm", "hpp", "hxx", "in", "inl", "txx":
		if strings.HasPrefix(path.Base(file), "cmake_pch.") {
			return "Precompile Header File"
		}
		return "Header Files"
	case "rule":
		return "CMake Rules"
	case "o", "obj", "lo":
		return "Object Libraries"
	case "pdf", "plist", "png", "jpeg", "jpg", "storyboard", "xcassets":
		return "Resources"
	}
	return ""
}

// addCompiled puts the source that was added last into the group of those with its settings.
func (l *sourceList) addCompiled(source object, src *targets.Source) {
	isPlain := src.Props.IsEmpty() && src.Creates == nil
	at, known := l.plain[src.Language]
	if !known || !isPlain {
		group, key := l.compileGroup(src)
		at = l.groupSettings.index(key)
		if at == len(l.compileGroups) {
			l.compileGroups = append(l.compileGroups, group)
		}
	}
	if isPlain {
		l.plain[src.Language] = at
	}
	source["compileGroupIndex"] = at
	appendIndex(l.compileGroups[at], "sourceIndexes", len(l.sources)-1)
}

// compileGroup describes a source's settings. Equal settings have equal keys.
func (d *target) compileGroup(src *targets.Source) (group object, key string) {
	settings := d.planner.CompileSettings(d.t, src)
	describe := func(member string, items []targets.Item) (described []object) {
		for _, item := range items {
			if item.Origin == d.t.Origin { // it follows from what the target is, or from its directory
				item.Origin = nil
			}
			described = append(described, d.traced(object{member: item.Text}, item))
		}
		return described
	}
	includes := describe("path", settings.IncludeDirs)
	for i, dir := range settings.IncludeDirs {
		includes[i].with("isSystem", settings.System[dir.Text])
	}
	group = object{"language": src.Language}.with("compileCommandFragments", describe("fragment", settings.Flags)).
		with("defines", describe("define", settings.Definitions)).with("includes", includes).
		with("languageStandard", d.standard(src.Language)).with("sysroot", d.sysroot("COMPILE"))
	if src.UsesPCH() {
		group.with("precompileHeaders", describe("header", d.t.Usage.Requirement(d.t.Context(src.Language), "PRECOMPILE_HEADERS")))
	}
	return group, fmt.Sprintf("%s %q %q %q", src.Language, targets.Texts(settings.Flags), targets.Texts(settings.Definitions), targets.Texts(settings.IncludeDirs))
}

// standard is traced to each compile feature that asks for it, and else to the property.
func (d *target) standard(language string) object {
	standard := d.t.Usage.Standard(language)
	if standard == "" {
		return nil
	}
	var traces []int
	add := func(origin *diag.Origin) {
		if trace := d.traces.of(origin); trace != nil {
			traces = append(traces, *trace)
		}
	}
	for _, feature := range d.t.Usage.Requirement(d.t.Context(""), "COMPILE_FEATURES") {
		if of, _ := model.FeatureLanguage(feature.Text); of == language && model.FeatureStandard(feature.Text, d.t.Dir.Get) == standard {
			add(cmp.Or(d.bringers[feature.From], feature.Origin))
		}
	}
	if traces == nil {
		add(d.t.OriginOf(language + "_STANDARD"))
	}
	return object{"standard": standard}.with("backtraces", traces)
}
