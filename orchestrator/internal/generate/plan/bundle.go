package plan

import (
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
)

// fillBundle plans all of a bundle but its binary, which link makes. It returns the files that are copied in.
func (t *target) fillBundle(link *action.Action) []string {
	files := t.Output.Files()
	content := strings.TrimSuffix(path.Dir(files.File), "/MacOS")
	var copies []string
	folders := []string{path.Base(files.File), "Resources"}
	for _, src := range t.Sources.Set().All {
		folder := t.bundleFolder(src)
		if folder == "" {
			continue
		}
		if folder == "Resources" && t.Scope.IsEmbeddedApple() {
			folder = "."
		}
		copied := path.Join(content, folder, path.Base(src.Text))
		copies, folders = append(copies, copied), append(folders, folder)
		t.p.add(&action.Action{
			Kind: action.Custom, Target: t.Name, Description: "Copying " + t.p.display(copied), Origin: place(src.Origin),
			Dir: link.Dir, Inputs: []string{src.Text}, Outputs: []string{copied},
			Commands: []action.Command{{Args: []string{t.Dir.Get("CMAKE_COMMAND"), "-E", "copy", src.Text, copied}}},
		})
	}
	plist := content + "/Info.plist"
	if t.IsFramework() && content != files.Bundle {
		plist = content + "/Resources/Info.plist"
		link.Symlinks = append(link.Symlinks, action.Symlink{Path: files.Bundle + "/Versions/Current", Target: path.Base(content)})
		for i, name := range distinct.InPlace(folders) {
			if i < 2 || name == "Headers" || name == "PrivateHeaders" {
				link.Symlinks = append(link.Symlinks, action.Symlink{Path: files.Bundle + "/" + name, Target: "Versions/Current/" + name})
			}
		}
	}
	t.p.Write(t.Origin, plist, t.propertyList())
	return copies
}

// bundleFolder returns the folder of the bundle that a source is copied into, or "".
func (t *target) bundleFolder(src *targets.Source) string {
	for _, kind := range [][2]string{{"PUBLIC_HEADER", "Headers"}, {"PRIVATE_HEADER", "PrivateHeaders"}, {"RESOURCE", "Resources"}} {
		listed := slices.ContainsFunc(value.Split(t.Props.Get(kind[0])), func(name string) bool {
			return t.p.Absolute(t.Dir.SourceDir, name) == src.Text || t.p.Absolute(t.Dir.BinaryDir, name) == src.Text
		})
		if listed && (t.IsFramework() || kind[0] == "RESOURCE") {
			return kind[1]
		}
	}
	return src.Props.Get("MACOSX_PACKAGE_LOCATION")
}

// propertyList returns the bundle's Info.plist: the project's template filled in, or a plain one.
func (t *target) propertyList() string {
	family, kind := "MACOSX_BUNDLE_", "APPL"
	keys := [][2]string{
		{"CFBundleExecutable", "EXECUTABLE_NAME"}, {"CFBundleGetInfoString", "INFO_STRING"}, {"CFBundleIconFile", "ICON_FILE"},
		{"CFBundleIdentifier", "GUI_IDENTIFIER"}, {"CFBundleLongVersionString", "LONG_VERSION_STRING"}, {"CFBundleName", "BUNDLE_NAME"},
		{"CFBundleShortVersionString", "SHORT_VERSION_STRING"}, {"CFBundleVersion", "BUNDLE_VERSION"}, {"NSHumanReadableCopyright", "COPYRIGHT"},
	}
	if t.IsFramework() {
		family, kind = "MACOSX_FRAMEWORK_", "FMWK"
		keys = [][2]string{
			{"CFBundleExecutable", "NAME"}, {"CFBundleIconFile", "ICON_FILE"}, {"CFBundleIdentifier", "IDENTIFIER"}, {"CFBundleName", "BUNDLE_NAME"},
			{"CFBundleShortVersionString", "SHORT_VERSION_STRING"}, {"CFBundleVersion", "BUNDLE_VERSION"},
		}
	}
	lookup := func(name string) string {
		if name == family+keys[0][1] {
			return path.Base(t.Output.Files().File)
		} else if text, set := t.Props.Lookup(name); set && strings.HasPrefix(name, family) {
			return text
		}
		return t.Dir.Get(name)
	}
	if template := t.Props.Get(family + "INFO_PLIST"); template != "" {
		data, err := t.p.Disk.ReadFile(t.p.Absolute(t.Dir.SourceDir, template))
		if err != nil {
			t.p.Failf(t.OriginOf(family+"INFO_PLIST"), "cannot read the Info.plist template of target %q: %w", t.Name, err)
		}
		return regexp.MustCompile(`\$\{\w+\}|@\w+@`).ReplaceAllStringFunc(string(data), func(reference string) string {
			return lookup(strings.Trim(reference, "${}@"))
		})
	}
	var text strings.Builder
	entry := func(key, content string) {
		fmt.Fprintf(&text, "\t<key>%s</key>\n\t<string>%s</string>\n", key, html.EscapeString(content))
	}
	text.WriteString("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n<dict>\n")
	entry("CFBundleDevelopmentRegion", "English")
	entry("CFBundleInfoDictionaryVersion", "6.0")
	entry("CFBundlePackageType", kind)
	for _, key := range keys {
		entry(key[0], lookup(family+key[1]))
	}
	return text.String() + "</dict>\n</plist>\n"
}
