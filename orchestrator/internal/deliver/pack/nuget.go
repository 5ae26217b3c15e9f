package pack

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/archive"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/value"
)

// nuspec is a NuGet package's manifest.
type nuspec struct {
	XMLName  xml.Name `xml:"http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd package"`
	Metadata metadata `xml:"metadata"`
}

type metadata struct {
	ID             string        `xml:"id"`
	Version        string        `xml:"version"`
	Title          string        `xml:"title,omitempty"`
	Authors        string        `xml:"authors"`
	Owners         string        `xml:"owners,omitempty"`
	RequireLicense bool          `xml:"requireLicenseAcceptance"`
	License        *license      `xml:"license"`
	LicenseURL     string        `xml:"licenseUrl,omitempty"`
	Icon           string        `xml:"icon,omitempty"`
	IconURL        string        `xml:"iconUrl,omitempty"`
	Readme         string        `xml:"readme,omitempty"`
	ProjectURL     string        `xml:"projectUrl,omitempty"`
	Description    string        `xml:"description"`
	Summary        string        `xml:"summary,omitempty"`
	ReleaseNotes   string        `xml:"releaseNotes,omitempty"`
	Copyright      string        `xml:"copyright,omitempty"`
	Language       string        `xml:"language,omitempty"`
	Tags           string        `xml:"tags,omitempty"`
	Repository     *repository   `xml:"repository"`
	Dependencies   *dependencies `xml:"dependencies"`
}

type license struct {
	Type string `xml:"type,attr"`
	Text string `xml:",chardata"`
}

type repository struct {
	Type   string `xml:"type,attr"`
	URL    string `xml:"url,attr"`
	Branch string `xml:"branch,attr,omitempty"`
	Commit string `xml:"commit,attr,omitempty"`
}

type dependencies struct {
	Groups []dependencyGroup `xml:"group"`
}

type dependencyGroup struct {
	Framework    string       `xml:"targetFramework,attr,omitempty"`
	Dependencies []dependency `xml:"dependency"`
}

type dependency struct {
	ID      string `xml:"id,attr"`
	Version string `xml:"version,attr,omitempty"`
}

// nugetSettings reads CPACK_NUGET_ variables for one part.
type nugetSettings struct {
	settings
	part part
}

// own returns the part's own setting or, failing that, the one for all packages.
func (n nugetSettings) own(name string) string {
	return cmp.Or(n.get("NUGET_"+n.part.key()+"_PACKAGE_"+name), n.get("NUGET_"+n.part.key()+"_"+name), n.get("NUGET_PACKAGE_"+name))
}

// inherited is own, falling back on the setting that all generators share.
func (n nugetSettings) inherited(name string) string {
	return cmp.Or(n.own(name), n.get("PACKAGE_"+name))
}

func (n nugetSettings) component(name string) string {
	return cmp.Or(n.get("COMPONENT_"+n.part.key()+"_"+name), n.get("COMPONENT_GROUP_"+n.part.key()+"_"+name))
}

func (n nugetSettings) metadata() metadata {
	m := metadata{
		ID: n.inherited("NAME"), Version: n.inherited("VERSION"), Title: cmp.Or(n.own("TITLE"), n.component("DISPLAY_NAME")),
		Authors:     strings.ReplaceAll(cmp.Or(n.own("AUTHORS"), n.get("PACKAGE_VENDOR"), n.get("PACKAGE_NAME")), ";", ","),
		Owners:      strings.ReplaceAll(n.own("OWNERS"), ";", ","),
		Description: cmp.Or(n.own("DESCRIPTION"), n.component("DESCRIPTION"), n.get("PACKAGE_DESCRIPTION"), n.inherited("DESCRIPTION_SUMMARY")),
		Summary:     n.inherited("DESCRIPTION_SUMMARY"), ProjectURL: n.inherited("HOMEPAGE_URL"),
		RequireLicense: value.IsOn(n.own("REQUIRE_LICENSE_ACCEPTANCE")), LicenseURL: n.own("LICENSEURL"),
		Icon: n.own("ICON"), IconURL: n.own("ICONURL"), Readme: n.own("README"), ReleaseNotes: n.own("RELEASE_NOTES"),
		Copyright: n.own("COPYRIGHT"), Language: n.own("LANGUAGE"), Tags: strings.ReplaceAll(n.own("TAGS"), ";", " "),
		Dependencies: n.dependencies(),
	}
	if n.part.name != "" && n.get("NUGET_"+n.part.key()+"_PACKAGE_NAME") == "" {
		m.ID += "." + n.part.name
	}
	// The gallery refuses a license without the address that stands for it in older clients.
	if file := n.own("LICENSE_FILE_NAME"); file != "" {
		m.License, m.LicenseURL = &license{"file", file}, cmp.Or(m.LicenseURL, "https://aka.ms/deprecateLicenseUrl")
	} else if expression := n.own("LICENSE_EXPRESSION"); expression != "" {
		m.License = &license{"expression", expression}
		m.LicenseURL = cmp.Or(m.LicenseURL, "https://licenses.nuget.org/"+strings.ReplaceAll(expression, " ", "%20"))
	}
	if address := n.own("REPOSITORY_URL"); address != "" {
		m.Repository = &repository{n.own("REPOSITORY_TYPE"), address, n.own("REPOSITORY_BRANCH"), n.own("REPOSITORY_COMMIT")}
	}
	return m
}

func (n nugetSettings) dependencies() *dependencies {
	var all dependencies
	for _, framework := range append([]string{""}, value.Split(n.own("TFMS"))...) {
		setting, group := strings.TrimSuffix("DEPENDENCIES_"+framework, "_"), dependencyGroup{Framework: framework}
		for _, id := range value.Split(n.own(setting)) {
			version := cmp.Or(n.own(setting+"_"+id+"_VERSION"), n.own(setting+"_"+value.CIdentifier(id)+"_VERSION"))
			group.Dependencies = append(group.Dependencies, dependency{id, version})
		}
		if framework != "" || len(group.Dependencies) > 0 {
			all.Groups = append(all.Groups, group)
		}
	}
	if all.Groups == nil {
		return nil
	}
	return &all
}

func (m metadata) check() error {
	idRune := func(r rune) bool { return r == '.' || r == '-' || value.CIdentifier("_"+string(r)) == "_"+string(r) }
	if m.ID == "" || strings.ContainsFunc(m.ID, func(r rune) bool { return !idRune(r) }) {
		return diag.Errorf(nil, "%q cannot be the name of a NuGet package", m.ID).
			WithHint("set CPACK_NUGET_PACKAGE_NAME to a name of letters, digits, dots, dashes and underscores")
	}
	numbers, _, _ := strings.Cut(strings.Replace(m.Version, "+", "-", 1), "-")
	if numbers == "" || strings.Trim(numbers, "0123456789.") != "" || strings.ContainsAny(m.Version, `/\ `) {
		return diag.Errorf(nil, "%q cannot be the version of a NuGet package", m.Version).
			WithHint("set CPACK_NUGET_PACKAGE_VERSION to a version such as 1.2.3 or 1.2.3-beta")
	}
	return nil
}

// packNuGet writes a package in the Open Packaging Conventions, as nuget pack does, without needing that program.
func (j *job) packNuGet(p part, staged []archive.Member) (string, error) {
	m := nugetSettings{j.settings, p}.metadata()
	if err := m.check(); err != nil {
		return "", err
	}
	manifest, err := xml.MarshalIndent(nuspec{Metadata: m}, "", "  ")
	if err != nil {
		return "", err
	}
	members, err := nugetMembers(staged)
	if err != nil {
		return "", err
	}
	add := func(name, body string) error {
		document := archive.Member{Name: name, Path: j.scratch() + "/documents/" + name}
		members = append(members, document)
		return filetree.Replace(document.Path, []byte(xml.Header+body+"\n"))
	}
	if err := errors.Join(add(m.ID+".nuspec", string(manifest)), add("_rels/.rels", fmt.Sprintf(relationships, m.ID))); err != nil {
		return "", err
	}
	if err := add("[Content_Types].xml", contentTypes(members)); err != nil {
		return "", err
	}
	file := j.output(m.ID + "." + m.Version)
	return file, j.write(file, members)
}

// relationships leads a reader to the manifest. Its operand is the package's name.
const relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Type="http://schemas.microsoft.com/packaging/2010/07/manifest" Target="/%s.nuspec" Id="R1"/>
</Relationships>`

// nugetMembers fits files to a format that has neither folders nor links: a link is stored as what it leads to.
func nugetMembers(staged []archive.Member) ([]archive.Member, error) {
	var members []archive.Member
	for _, file := range staged {
		resolved, err := filepath.EvalSymlinks(file.Path)
		if err != nil {
			return nil, diag.Errorf(nil, "cannot put %s into a NuGet package: it is a link to a file that the package lacks", file.Name)
		}
		if info, err := os.Stat(resolved); err == nil && !info.IsDir() {
			name := strings.ReplaceAll((&url.URL{Path: file.Name}).EscapedPath(), "+", "%2B")
			members = append(members, archive.Member{Name: name, Path: resolved})
		}
	}
	return members, nil
}

// contentTypes gives every member a type: by its extension or, without one, by its name.
func contentTypes(members []archive.Member) string {
	var lines []string
	for _, m := range members {
		escape := strings.NewReplacer("&", "&amp;").Replace
		switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(m.Name), ".")); extension {
		case "":
			lines = append(lines, `<Override PartName="/`+escape(m.Name)+`" ContentType="application/octet"/>`)
		case "rels":
			lines = append(lines, `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`)
		default:
			lines = append(lines, `<Default Extension="`+escape(extension)+`" ContentType="application/octet"/>`)
		}
	}
	slices.Sort(lines)
	return `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` + "\n" + strings.Join(slices.Compact(lines), "\n") + "\n</Types>"
}
