package deps

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/api/report"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
)

// Describe returns an entry as users see it.
func Describe(e *Entry) report.Dependency {
	described := report.Dependency{
		Name: e.Name, Kind: string(e.Kind), State: string(e.State), Origin: e.Source.Location(), Pin: e.Pin(),
		Commit: e.Commit, SHA256: e.SHA256, Dir: e.Dir, Nested: e.Nested,
		Patches: append([]string{}, e.Patches...), AskedBy: append([]string{}, e.AskedBy...), Conditions: e.Conditions,
	}
	if e.Licence != "" {
		described.LicenceFile = path.Join(e.Dir, e.Licence)
	}
	return described
}

// Bill returns the CycloneDX document of a project. It has no date or serial
// number, so that the same dependencies give the same bytes.
func Bill(project, version string, entries []*Entry) report.SBOM {
	bill := report.SBOM{Format: "CycloneDX", SpecVersion: "1.6", Version: 1, Components: []report.Component{}}
	bill.Metadata.Tools.Components = []report.Component{{Type: "application", Name: "ortbuild"}}
	bill.Metadata.Component = report.Component{Type: "library", Ref: "project", Name: project, Version: version}
	uses := report.Uses{Ref: "project", DependsOn: []string{}}
	for _, entry := range entries {
		if part := component(entry); entry.State != Unused && entry.State != Missing && !slices.Contains(uses.DependsOn, part.Ref) {
			bill.Components, uses.DependsOn = append(bill.Components, part), append(uses.DependsOn, part.Ref)
		}
	}
	bill.Dependencies = []report.Uses{uses}
	return bill
}

func component(e *Entry) report.Component {
	part := report.Component{Type: "library", Name: e.Name}
	part.Ref = strings.ToLower(e.Name) + "-" + digest.Strings(e.identity(), e.Source.Hash.String()).String()[:8]
	note := func(name, text string) {
		if text != "" {
			part.Properties = append(part.Properties, report.Property{Name: "ortbuild:" + name, Value: text})
		}
	}
	note("kind", string(e.Kind))
	note("licence-file", e.Licence)
	if e.Kind == Download {
		part.Type = "file"
	}
	// The pin says nothing of what stood in for it.
	if !e.State.fromPin() {
		note("taken-from", map[State]string{
			State(interp.LocalFolder): "a local folder", State(interp.SystemPackage): "the system",
			State(interp.Provider): "a dependency provider", Custom: "the project or its own commands",
		}[e.State])
		return part
	}
	if len(e.Patches) > 0 {
		part.Pedigree = &report.Pedigree{Notes: "Patched by: " + strings.Join(e.Patches, "; ")}
	}
	if git := e.Source.Git; git != nil {
		describeCheckout(&part, git.Repository, git.Ref, e.Commit)
		for _, module := range e.Submodules {
			inner := report.Component{Type: "library", Name: module.Path, Ref: part.Ref + "/" + module.Path}
			describeCheckout(&inner, module.Repository, module.Commit, module.Commit)
			part.Components = append(part.Components, inner)
		}
		return part
	}
	part.Version = versionIn(e.Source.Location())
	part.PURL = packageURL(e.Name, part.Version, "download_url", e.Source.Location())
	for _, address := range e.Source.URLs {
		part.References = append(part.References, report.Reference{Type: "distribution", URL: asURL(address)})
	}
	if e.SHA256 != "" {
		part.Hashes = []report.Hash{{Algorithm: "SHA-256", Content: e.SHA256}}
	}
	return part
}

func describeCheckout(part *report.Component, repository, ref, commit string) {
	part.Version = ref
	part.References = []report.Reference{{Type: "vcs", URL: asURL(repository)}}
	part.PURL = packageURL(part.Name, cmp.Or(commit, ref), "vcs_url", "git+"+asURL(repository))
	part.Properties = append(part.Properties, report.Property{Name: "ortbuild:commit", Value: commit})
}

// asURL gives paths and git's host:path the form of a URL.
func asURL(address string) string {
	if local, ok := source.LocalPath(address); ok {
		return (&url.URL{Scheme: "file", Path: local}).String()
	}
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	if parsed, err := url.Parse(address); err == nil {
		return parsed.String()
	}
	return address
}

// packageURL prefers the type for GitHub, by which databases of vulnerabilities know a project.
func packageURL(name, version, qualifier, address string) string {
	if version != "" {
		version = "@" + url.PathEscape(version)
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Hostname() == "github.com" {
		if parts := strings.Split(strings.ToLower(parsed.Path), "/"); len(parts) >= 3 {
			return "pkg:github/" + parts[1] + "/" + strings.TrimSuffix(parts[2], ".git") + version
		}
	}
	return "pkg:generic/" + url.PathEscape(name) + version + "?" + qualifier + "=" + url.QueryEscape(address)
}

// versionIn returns the commit or version number in an archive's name, or "".
func versionIn(address string) string {
	return regexp.MustCompile(`[0-9a-f]{40}|v?\d+(\.\d+)+\b`).FindString(cmpath.URLName(address))
}
