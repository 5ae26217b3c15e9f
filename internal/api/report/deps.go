package report

// Dependencies is the document of deps list --json.
type Dependencies struct {
	Version      int          `json:"version"`
	Dependencies []Dependency `json:"dependencies"`
}

// Dependency is one thing that a configuration declared or downloaded.
type Dependency struct {
	Name string `json:"name"`
	Kind string `json:"kind"` // FetchContent, ExternalProject or download
	// State is fetched, deferred, unused, missing, custom, local, system or provider.
	State       string   `json:"state"`
	Origin      string   `json:"origin"` // URL or repository
	Pin         string   `json:"pin"`
	Commit      string   `json:"commit,omitempty"`
	SHA256      string   `json:"sha256,omitempty"`
	Patches     []string `json:"patches"`
	AskedBy     []string `json:"asked_by"` // file:line, innermost first
	Conditions  []string `json:"conditions,omitempty"`
	Dir         string   `json:"dir,omitempty"`
	LicenceFile string   `json:"licence_file,omitempty"`
	Nested      bool     `json:"nested,omitempty"`
}

// SBOM is a CycloneDX document. The types below it are that standard's too.
type SBOM struct {
	Format      string `json:"bomFormat"`
	SpecVersion string `json:"specVersion"`
	Version     int    `json:"version"`
	Metadata    struct {
		Tools struct {
			Components []Component `json:"components"`
		} `json:"tools"`
		Component Component `json:"component"`
	} `json:"metadata"`
	Components   []Component `json:"components"`
	Dependencies []Uses      `json:"dependencies"`
}

// Component is a piece of software.
type Component struct {
	Type       string      `json:"type"`
	Ref        string      `json:"bom-ref,omitempty"`
	Name       string      `json:"name"`
	Version    string      `json:"version,omitempty"`
	PURL       string      `json:"purl,omitempty"`
	Hashes     []Hash      `json:"hashes,omitempty"`
	Pedigree   *Pedigree   `json:"pedigree,omitempty"`
	References []Reference `json:"externalReferences,omitempty"`
	Properties []Property  `json:"properties,omitempty"`
	Components []Component `json:"components,omitempty"`
}

// Hash is that of a component's file.
type Hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

// Pedigree says how a component differs from its origin.
type Pedigree struct {
	Notes string `json:"notes"`
}

// Reference is where a component comes from.
type Reference struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// Property is a fact that the standard has no field for.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Uses lists the components that one depends on.
type Uses struct {
	Ref       string   `json:"ref"`
	DependsOn []string `json:"dependsOn"`
}
