package options

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/textfile"
	"ortbuild/internal/cmake/interp"
)

// ProfileFile is the user's profile, in the source folder.
const ProfileFile = "ortbuild.toml"

const profileVersion = 1

//go:embed profiles/*.toml
var builtinProfiles embed.FS

// Profile says what the flags mean for one project. docs/profiles.md describes the format.
type Profile struct {
	Version     int                  `toml:"version"`
	Project     string               `toml:"project"`
	OtherNames  []string             `toml:"other_names"`
	Relocatable bool                 `toml:"relocatable"`
	PresetFiles *PresetFiles         `toml:"preset_files"`
	Presets     map[string]Selection `toml:"preset"`
	Features    map[string]Feature   `toml:"feature"`
	OpsConfig   *OpsConfig           `toml:"ops_config"`
	Fixups      []Fixup              `toml:"fixup"`
	Matrix      *Matrix              `toml:"matrix"`
	// FetchHints says, by a dependency's name, what else the project offers when that cannot be fetched.
	FetchHints map[string]string `toml:"fetch_hints"`
}

// Values maps CMake variables to TOML strings, numbers, booleans or arrays of those.
type Values map[string]any

// Selection is what one preset or feature sets.
type Selection struct {
	Description string `toml:"description"`
	Set         Values `toml:"set"`
}

// PresetFiles describes presets that the project keeps as NAME.cmake files and selects by a variable.
type PresetFiles struct {
	Folder   string `toml:"folder"`
	Variable string `toml:"variable"`
}

// OpsConfig is how the project turns an operator list into its own settings.
type OpsConfig struct {
	Command []string `toml:"command"` // run in the source folder; "{file}" is the list
	Set     Values   `toml:"set"`
}

// Matrix is the [matrix] table: the matrix command's flags as data.
type Matrix struct {
	Axes     map[string][]any `toml:"axes"`
	Exclude  []Values         `toml:"exclude"`
	Include  []Values         `toml:"include"`
	Pairwise bool             `toml:"pairwise"`
}

// Text spells a TOML value as CMake would.
func Text(v any) string {
	switch v := v.(type) {
	case bool:
		if v {
			return "ON"
		}
		return "OFF"
	case []any:
		elements := make([]string, len(v))
		for i, element := range v {
			elements[i] = Text(element)
		}
		return strings.Join(elements, ";")
	default:
		return fmt.Sprint(v)
	}
}

// LoadProfile returns the built-in profile of the project in sourceDir, if it
// has one, with the user's laid over it.
func LoadProfile(files interp.Files, sourceDir string) (*Profile, error) {
	user := &Profile{}
	file := path.Join(sourceDir, ProfileFile)
	if _, exists := files.Stat(file); exists {
		data, err := files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if user, err = parseProfile(file, data); err != nil {
			return nil, err
		}
	}
	name := user.Project
	if name == "" {
		name = projectName(files, sourceDir)
	}
	profile, err := builtinProfile(name)
	if err != nil {
		return nil, err
	}
	profile.overlay(user)
	return profile, nil
}

func builtinProfile(project string) (*Profile, error) {
	entries, err := builtinProfiles.ReadDir("profiles")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		data, err := builtinProfiles.ReadFile("profiles/" + entry.Name())
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(data, []byte(`"`+project+`"`)) {
			continue // spares parsing every profile on every configure
		}
		profile, err := parseProfile(entry.Name(), data)
		if err != nil || profile.Project == project || slices.Contains(profile.OtherNames, project) {
			return profile, err
		}
	}
	return &Profile{}, nil
}

func (p *Profile) overlay(user *Profile) {
	presets, features := map[string]Selection{}, map[string]Feature{}
	maps.Copy(presets, p.Presets)
	maps.Copy(presets, user.Presets)
	maps.Copy(features, p.Features)
	for name, feature := range user.Features {
		features[name] = feature.over(features[name])
	}
	p.Presets, p.Features = presets, features
	p.PresetFiles, p.OpsConfig = cmp.Or(user.PresetFiles, p.PresetFiles), cmp.Or(user.OpsConfig, p.OpsConfig)
	p.Matrix, p.Relocatable = cmp.Or(user.Matrix, p.Matrix), user.Relocatable
	p.Fixups = append(p.Fixups, user.Fixups...)
	hints := map[string]string{}
	for _, given := range []map[string]string{p.FetchHints, user.FetchHints} {
		for name, hint := range given {
			hints[strings.ToLower(name)] = hint
		}
	}
	p.FetchHints = hints
}

func parseProfile(file string, data []byte) (*Profile, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, diag.Errorf(diag.At(file, 0), "cannot be read as text: %w", err)
	}
	// The version is read first, since a later format would fail on its new keys.
	var header struct {
		Version int `toml:"version"`
	}
	if err := toml.Unmarshal(text, &header); err == nil && header.Version > profileVersion {
		return nil, diag.Errorf(diag.At(file, 0), "has format version %d, and this ortbuild reads up to %d", header.Version, profileVersion).
			WithHint("upgrade ortbuild")
	}
	profile := &Profile{}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(profile); err != nil {
		return nil, tomlError(file, err).WithHint("docs/profiles.md describes the format")
	}
	return profile, profile.validate(diag.At(file, 0))
}

func (p *Profile) validate(origin *diag.Origin) error {
	for name, feature := range p.Features {
		if !slices.Contains(request.FeatureNames(), name) {
			return diag.Errorf(origin, "[feature.%s] is no feature", name).
				WithHint("the features are %s; anything else can be a [preset.NAME]", strings.Join(request.FeatureNames(), ", "))
		}
		if err := feature.validate(name, origin); err != nil {
			return err
		}
	}
	for _, fixup := range p.Fixups {
		if fixup.Reason == "" || len(fixup.When) == 0 {
			return diag.Errorf(origin, "a [[fixup]] needs both `when` and `reason`")
		}
	}
	if p.OpsConfig != nil && len(p.OpsConfig.Command) == 0 {
		return diag.Errorf(origin, "[ops_config] needs a `command`")
	}
	return nil
}

// check refuses a table for a value. It is for values that are about to be used, so that a mistake elsewhere stops nothing.
func (values Values) check(source string) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, isTable := values[name].(map[string]any); isTable {
			return diag.Errorf(diag.At(ProfileFile, 0), "for %s, %s is a table, where a string, number, boolean or array must stand", source, name).
				WithHint("a name with a dot in it needs quotes")
		}
	}
	return nil
}

func tomlError(file string, err error) *diag.Diagnostic {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return diag.Errorf(diag.At(file, line), "unknown key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	line := 0
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = malformed.Position()
	}
	return diag.Errorf(diag.At(file, line), "%s", strings.TrimPrefix(err.Error(), "toml: "))
}

// projectName returns the name in the first project() of the top file, as written.
func projectName(files interp.Files, sourceDir string) string {
	source, err := files.ReadFile(path.Join(sourceDir, "CMakeLists.txt"))
	if err != nil {
		return ""
	}
	if match := projectCall().FindSubmatch(source); match != nil {
		return string(match[1])
	}
	return ""
}

var projectCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\x{FEFF}?[ \t]*project[ \t]*\(\s*"?([\w.+-]+)`)
})
