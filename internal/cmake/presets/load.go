// Package presets reads CMakePresets.json and CMakeUserPresets.json.
package presets

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/textfile"
)

// World is what presets are read from.
type World interface {
	ReadFile(path string) ([]byte, error)
	LookupEnv(name string) (string, bool)
}

// The kinds of preset. A file lists those of a kind under KINDPresets.
const (
	configureKind = "configure"
	buildKind     = "build"
	testKind      = "test"
	packageKind   = "package"
	workflowKind  = "workflow"
)

// Kinds returns the kinds of preset, in the order in which they are listed.
func Kinds() []string { return []string{configureKind, buildKind, testKind, packageKind, workflowKind} }

// object is a preset, or a part of one, as JSON gave it.
type object map[string]any

// declared is a preset before inheritance.
type declared struct {
	fields object
	file   string
}

// File holds the presets of one source folder, those of included files too.
type File struct {
	world     World
	sourceDir string
	presets   map[string]map[string]declared // by kind, then name
	loaded    []string
	inherited map[[2]string]object // by kind and name; without it, diamonds would cost exponential time
}

// Load reads the presets of a source folder. A folder with no files has none.
func Load(world World, sourceDir string) (*File, error) {
	f := &File{world: world, sourceDir: sourceDir, inherited: map[[2]string]object{}, presets: map[string]map[string]declared{
		configureKind: {}, buildKind: {}, testKind: {}, packageKind: {}, workflowKind: {},
	}}
	for _, name := range []string{"CMakePresets.json", "CMakeUserPresets.json"} {
		file := path.Join(sourceDir, name)
		data, err := world.ReadFile(file)
		if err == nil {
			err = f.add(file, data)
		} else if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *File) add(file string, data []byte) error {
	if slices.Contains(f.loaded, file) {
		return nil
	}
	f.loaded = append(f.loaded, file)
	root, err := parse(file, data)
	if err != nil {
		return err
	}
	for _, included := range root.strings("include") {
		if err := f.include(file, included); err != nil {
			return err
		}
	}
	for kind, byName := range f.presets {
		for _, fields := range root.objects(kind + "Presets") {
			name := fields.text("name")
			if err := fields.checkFields(); err != nil {
				return diag.Errorf(diag.At(file, 0), "in preset %q: %w", name, err)
			}
			if earlier, taken := byName[name]; taken {
				return diag.Errorf(diag.At(file, 0), "preset %q is also defined in %s", name, earlier.file).WithHint("rename one")
			}
			byName[name] = declared{fields: fields, file: file}
		}
	}
	return nil
}

func (f *File) include(from, name string) error {
	macros := &expander{file: f, fileDir: path.Dir(from)}
	name = macros.expand(name)
	if !filepath.IsAbs(name) {
		name = path.Join(path.Dir(from), name)
	}
	data, err := f.world.ReadFile(name)
	if err = cmp.Or(macros.err, err); err != nil {
		return diag.Errorf(diag.At(from, 0), "cannot include %s: %w", name, err)
	}
	return f.add(path.Clean(name), data)
}

func parse(file string, data []byte) (object, error) {
	text, err := textfile.Decode(data)
	var root object
	if err == nil {
		text = withoutComments(text)
		err = json.Unmarshal(text, &root)
	}
	if err != nil {
		line := 0
		if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = 1 + bytes.Count(text[:malformed.Offset], []byte("\n"))
		}
		return nil, diag.Errorf(diag.At(file, line), "not valid JSON: %w", err)
	}
	if _, ok := root["version"].(float64); !ok {
		return nil, diag.Errorf(diag.At(file, 0), `has no "version" number`).WithHint(`add "version": 3`)
	}
	return root, nil
}

// withoutComments takes out the comments that CMake lets pass, and keeps their line breaks.
func withoutComments(text []byte) []byte {
	return stringOrComment().ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return append(bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n"))), ' ')
	})
}

var stringOrComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/`) })

// checkFields refuses a preset whose values would be passed over: a field is misspelled, or has the wrong form.
func (o object) checkFields() error {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		for _, known := range []string{"cacheVariables", "environment", "inherits", "binaryDir", "installDir", "toolchainFile"} {
			if key != known && diag.Distance(key, known) <= 1 {
				return fmt.Errorf("unknown field %q (did you mean %s?)", key, known)
			}
		}
		if (key == "cacheVariables" || key == "environment") && o[key] != nil && o.child(key) == nil {
			return fmt.Errorf(`%s must have the form {"NAME": "VALUE"}`, key)
		}
	}
	return nil
}

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o object) child(key string) object { return asObject(o[key]) }

func asObject(v any) object {
	fields, _ := v.(map[string]any)
	return fields
}

// strings reads a field that is one string or a list of them.
func (o object) strings(key string) []string {
	if one, ok := o[key].(string); ok {
		return []string{one}
	}
	list, _ := o[key].([]any)
	var texts []string
	for _, element := range list {
		if text, ok := element.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (o object) objects(key string) []object {
	list, _ := o[key].([]any)
	objects := make([]object, len(list))
	for i, element := range list {
		objects[i] = asObject(element)
	}
	return objects
}
