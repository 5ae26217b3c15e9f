package externaldata

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// expand replaces each DATA{} in args by a path, and records what the target must make for it.
func expand(s *kit.Script, target string, args []string) []string {
	pattern := regexp.MustCompile(`DATA\{[^;{}\r\n]*\}`)
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = pattern.ReplaceAllStringFunc(arg, func(text string) string {
			r := &reference{Script: s, text: text}
			file, err := r.resolve(target)
			if err != nil {
				s.Failf("%s: %w", text, err)
			}
			return file
		})
	}
	return expanded
}

// reference is one DATA{name,option...}.
type reference struct {
	*kit.Script
	text                   string
	sourceRoot, binaryRoot string

	source          string // the named file or folder
	folder          bool
	series, recurse bool
	associated      []func(name string) bool

	files []need
}

// resolve returns the path that the reference stands for: in the build folder if
// any of its files is fetched, and otherwise in the source tree.
func (r *reference) resolve(target string) (string, error) {
	if err := r.parse(); err != nil {
		return "", err
	}
	if err := r.collect(); err != nil {
		return "", err
	}
	if !slices.ContainsFunc(r.files, func(file need) bool { return len(file.algorithms) > 0 }) {
		return r.source, nil
	}
	record(r.Script, target, r.files)
	return r.outputOf(r.source), nil
}

func (r *reference) outputOf(source string) string {
	return path.Join(r.binaryRoot, kit.Relative(r.sourceRoot, source))
}

func (r *reference) parse() error {
	words := strings.Split(r.text[len("DATA{"):len(r.text)-1], ",")
	r.sourceRoot = r.SourcePath(cmp.Or(r.Get("ExternalData_SOURCE_ROOT"), r.Project.SourceDir))
	r.binaryRoot = r.BinaryPath(cmp.Or(r.Get("ExternalData_BINARY_ROOT"), r.Project.BinaryDir))
	r.source, r.folder = r.SourcePath(words[0]), strings.HasSuffix(words[0], "/")
	for _, option := range words[1:] {
		switch pattern, isPattern := strings.CutPrefix(option, "REGEX:"); {
		case option == ":":
			r.series = true
		case option == "RECURSE:":
			r.recurse = true
		case isPattern && !strings.ContainsAny(pattern, ":/"):
			whole, err := r.Regex("^(" + pattern + ")$")
			if err != nil {
				return err
			}
			r.associated = append(r.associated, whole.MatchString)
		case option != "" && !strings.ContainsAny(option, "[]:/*?"):
			r.associated = append(r.associated, func(name string) bool { return name == option })
		default:
			return fmt.Errorf("there is no option %q", option)
		}
	}
	switch info, _ := r.Host.Stat(r.source); {
	case !paths.Within(r.source, r.sourceRoot):
		return fmt.Errorf("it does not lie under %s", r.sourceRoot)
	case r.folder && !info.Mode.IsDir():
		return fmt.Errorf("there is no folder %s", r.source)
	case !r.folder && info.Mode.IsDir():
		return errors.New("it names a folder, and so needs a final slash")
	case r.series && (r.folder || len(r.associated) > 0):
		return errors.New("a series goes with neither a folder nor associated files")
	case r.folder && len(r.associated) == 0:
		return errors.New("a folder needs options that name its files")
	case r.recurse && !r.folder:
		return errors.New("RECURSE: is only for a folder")
	}
	return nil
}

// collect finds the files that the reference brings.
func (r *reference) collect() error {
	folder, own := r.source, ""
	if !r.folder {
		folder, own = path.Dir(r.source), path.Base(r.source)
	}
	if r.series {
		member, err := r.seriesOf(own)
		if err != nil {
			return err
		}
		r.associated = append(r.associated, member)
	}
	var sources []string
	links := map[string][]string{}
	for _, file := range r.Host.Glob(interp.Glob{Pattern: strings.ReplaceAll(folder, "[", "[[]") + "/*", Recurse: r.recurse}) {
		source, algorithm := splitLink(file)
		name := path.Base(source)
		wanted := name == own || slices.ContainsFunc(r.associated, func(matches func(string) bool) bool { return matches(name) })
		if !wanted || strings.HasPrefix(name, stagedPrefix) {
			continue
		}
		sources = append(sources, source)
		if algorithm != "" {
			links[source] = append(links[source], algorithm)
		}
	}
	if !r.folder && !slices.Contains(sources, r.source) {
		r.AuthorWarnf("%s: there is neither %s nor a content link for it", r.text, r.source)
	}
	for _, source := range distinct.Of(sources) {
		file := need{output: r.outputOf(source), source: source, algorithms: links[source]}
		if algorithm := r.Get("ExternalData_LINK_CONTENT"); algorithm != "" && len(file.algorithms) == 0 && r.sourceRoot != r.binaryRoot {
			if err := r.makeLink(source, algorithm); err != nil {
				return err
			}
			file.algorithms = []string{algorithm}
		}
		if len(file.algorithms) > 0 || file.output != source {
			r.files = append(r.files, file)
		}
	}
	return nil
}

// splitLink returns the file that a content link stands for, and its algorithm. Any other file stands for itself.
func splitLink(file string) (original, algorithm string) {
	for algorithm := range strings.FieldsSeq(source.Algorithms) {
		if original, isLink := strings.CutSuffix(file, linkExtension(algorithm)); isLink {
			return original, algorithm
		}
	}
	return file, ""
}

// stagedPrefix starts the name under which a file waits for its upload, once a content link has taken its place.
const stagedPrefix = ".ExternalData_"

func stagedPath(original, algorithm, hash string) string {
	return path.Dir(original) + "/" + stagedPrefix + algorithm + "_" + hash
}

func (r *reference) makeLink(file, algorithm string) error {
	if source.NewHasher(algorithm) == nil {
		return fmt.Errorf("ExternalData_LINK_CONTENT is %s, but must be one of %s", algorithm, source.Algorithms)
	}
	hash := r.Query("file", algorithm, file, kit.Answer)
	r.Write(file+linkExtension(algorithm), hash+"\n")
	r.Run("file", "RENAME", file, stagedPath(file, algorithm, hash))
	r.Status("Linked %s to ExternalData %s/%s", kit.Relative(r.sourceRoot, file), algorithm, hash)
	return nil
}

// seriesOf returns the test for the names that differ from name only in their number.
func (r *reference) seriesOf(name string) (func(string) bool, error) {
	pattern := cmp.Or(r.Get("ExternalData_SERIES_PARSE"), `([0-9]*)(\.[^./]*)$`)
	group := func(part, otherwise string) int {
		number, _ := value.LeadingInt(cmp.Or(r.Get("ExternalData_SERIES_PARSE_"+part), otherwise))
		return int(number)
	}
	prefixAt, numberAt, suffixAt := group("PREFIX", "0"), group("NUMBER", "1"), group("SUFFIX", "2")
	parse, err := r.Regex(pattern)
	if err != nil {
		return nil, err
	}
	groups := parse.FindStringSubmatch(name)
	if min(prefixAt, numberAt-1, suffixAt-1) < 0 || len(groups) <= max(prefixAt, numberAt, suffixAt) {
		return nil, fmt.Errorf("the pattern of a series, %s, finds no number and suffix in %s", pattern, name)
	}
	prefix, suffix := strings.TrimSuffix(name, groups[0]), groups[suffixAt]
	if prefixAt > 0 {
		prefix += groups[prefixAt]
	}
	number, err := r.Regex("^(" + cmp.Or(r.Get("ExternalData_SERIES_MATCH"), "[_.-]?[0-9]*") + ")$")
	if !r.Truthy("ExternalData_SERIES_MATCH") && !r.Truthy("ExternalData_SERIES_PARSE") && groups[numberAt] != "" {
		prefix = strings.TrimRight(prefix, "_.-")
	}
	return func(other string) bool {
		rest, starts := strings.CutPrefix(other, prefix)
		rest, ends := strings.CutSuffix(rest, suffix)
		return starts && ends && number.MatchString(rest)
	}, err
}
