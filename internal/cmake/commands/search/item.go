package search

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// itemKind is what sets find_file, find_path, find_library and find_program apart.
type itemKind struct {
	entryType, help string
	category        string // the middle of CMAKE_<category>_PATH
	subdir          string // under each prefix
	env             string // searched before PATH
	locate          func(*itemSearch) string
}

// itemSearch is one call of those commands.
type itemSearch struct {
	places
	kind    itemKind
	result  string
	doc     string
	names   []string
	guesses []string
	folders []string
	failure error // of the validator
	log     *searchLog
}

func (kind itemKind) command(call *interp.Call) error {
	if len(call.Args) < 2 {
		return errors.New("needs a result variable and a name to look for")
	}
	s, err := kind.parse(call)
	if err != nil {
		return err
	}
	if known, defined := s.Lookup(s.result); defined && !value.IsNotFound(known) {
		s.keep(known)
		return nil
	}
	s.log = newSearchLog(call, slices.Contains(call.DebuggedFinds().Variables, s.result))
	s.folders = s.searchFolders()
	found := kind.locate(s)
	s.log.show(call, found)
	if s.failure != nil {
		return s.failure
	}
	if found != "" {
		s.store(found)
		return nil
	}
	s.store(s.result + "-NOTFOUND")
	recordMiss(s.Interp, s.result, s.folders)
	if !s.args.Has("REQUIRED") {
		return nil
	}
	what := "names"
	if kind.category == "INCLUDE" {
		what = "files"
	}
	return s.Fatalf("Could not find %s using the following %s: %s", s.result, what, strings.Join(s.names, ", ")).
		WithNote("looked in %s", Summary(s.folders)).
		WithHint("install it, add its prefix to CMAKE_PREFIX_PATH, or give -D%s=PATH", s.result)
}

func (kind itemKind) parse(call *interp.Call) (*itemSearch, error) {
	args, doc := sortItemArguments(call.Args[1:])
	s := &itemSearch{places: places{call.Interp, args}, kind: kind, result: call.Args[0], doc: doc}
	s.names, s.guesses = slices.Concat(args.Rest, args.Values("NAMES")), args.Values("PATHS")
	long := []string{"NAMES", "HINTS", "PATHS", "PATH_SUFFIXES", "NAMES_PER_DIR", "REQUIRED", "VALIDATOR", "REGISTRY_VIEW"}
	if len(s.names) > 1 && !slices.ContainsFunc(long, args.Has) {
		s.names, s.guesses = s.names[:1], s.names[1:]
	}
	if args.Has("VALIDATOR") && !call.HasFunction(args.Value("VALIDATOR")) {
		return nil, call.Errorf("the VALIDATOR %q is not a function", args.Value("VALIDATOR"))
	}
	return s, checkRegistryView(args)
}

// sortItemArguments differs from Keywords.Parse in that NO_CACHE and the keywords with one value may
// stand in the middle of a list, and that the words after any other flag count for nothing.
func sortItemArguments(words []string) (args interp.Parsed, doc string) {
	keywords := interp.Keywords{
		Flags:  placeFlags + " NAMES_PER_DIR NO_CACHE REQUIRED NO_SYSTEM_PATH",
		Single: "VALIDATOR REGISTRY_VIEW",
		Multi:  "NAMES HINTS PATHS PATH_SUFFIXES",
	}
	flags, openers := strings.Fields(keywords.Flags), strings.Fields(keywords.Multi)
	var lists, options []string
	for i, listing := 0, true; i < len(words); i++ {
		switch word := words[i]; {
		case word == "DOC":
			i++
			if i < len(words) {
				doc = words[i]
			}
		case word == "VALIDATOR" || word == "REGISTRY_VIEW":
			options = append(options, words[i:min(i+2, len(words))]...)
			i++
		case slices.Contains(flags, word):
			options, listing = append(options, word), listing && word == "NO_CACHE"
		case listing || slices.Contains(openers, word):
			lists, listing = append(lists, word), true
		}
	}
	return keywords.Parse(append(lists, options...)), doc
}

// searchFolders returns the folders to look in that exist, in order.
func (s *itemSearch) searchFolders() []string {
	own, bundles := s.kind.category+"_PATH", "FRAMEWORK_PATH"
	if s.kind.category == "PROGRAM" {
		bundles = "APPBUNDLE_PATH"
	}
	var folders []string
	add := func(groups ...[]string) { folders = append(folders, slices.Concat(groups...)...) }
	if s.uses(packageRoots) {
		add(s.underPrefixes(s.rootPrefixes()))
	}
	if s.uses(cmakeVariables) {
		add(s.underPrefixes(s.variable("CMAKE_PREFIX_PATH")), s.variable("CMAKE_"+own), s.variable("CMAKE_"+bundles))
	}
	if s.uses(cmakeEnvironment) {
		add(s.underPrefixes(s.environment("CMAKE_PREFIX_PATH")), s.environment("CMAKE_"+own), s.environment("CMAKE_"+bundles))
	}
	add(s.given(s.args.Values("HINTS")))
	if s.uses(systemEnvironment) && !s.args.Has("NO_SYSTEM_PATH") {
		if s.kind.env != "" {
			add(s.environment(s.kind.env))
		}
		add(s.environment("PATH"))
	}
	if s.uses(systemVariables) && !s.args.Has("NO_SYSTEM_PATH") {
		add(s.underPrefixes(s.systemPrefixes()), s.variable("CMAKE_SYSTEM_"+own), s.variable("CMAKE_SYSTEM_"+bundles))
	}
	add(s.given(s.guesses))
	folders = withSuffixes(distinct.InPlace(folders), s.args.Values("PATH_SUFFIXES"))
	folders = s.withoutIgnoredFolders(s.rerooted(folders, s.kind.category))
	if s.kind.category == "LIBRARY" {
		folders = s.withWordSizeVariants(folders)
	}
	return s.log.existing(s.Interp, folders)
}

func (s *itemSearch) underPrefixes(prefixes []string) []string {
	arch := s.Get("CMAKE_LIBRARY_ARCHITECTURE")
	var folders []string
	for _, prefix := range s.withoutIgnoredPrefixes(prefixes) {
		if arch != "" && s.kind.subdir != "bin" {
			folders = append(folders, path.Join(prefix, s.kind.subdir, arch),
				path.Join(prefix, s.kind.subdir, strings.Replace(arch, "-unknown-", "-", 1)))
		}
		folders = append(folders, path.Join(prefix, s.kind.subdir))
		if s.kind.subdir == "bin" {
			folders = append(folders, path.Join(prefix, "sbin"))
		}
		if prefix != "/" {
			folders = append(folders, prefix)
		}
	}
	return folders
}

// first returns the first acceptable result of look over every name and folder.
func (s *itemSearch) first(look func(folder, name string) string) string {
	groups := slices.Collect(slices.Chunk(s.names, 1))
	if s.args.Has("NAMES_PER_DIR") {
		groups = [][]string{s.names}
	}
	for _, names := range groups {
		for _, folder := range s.folders {
			s.log.add("looked in", folder)
			for _, name := range names {
				if found := look(folder, name); found != "" && s.accepts(found) {
					return found
				}
			}
		}
	}
	return ""
}

// accepts asks the call's VALIDATOR about a candidate.
func (s *itemSearch) accepts(candidate string) bool {
	if !s.args.Has("VALIDATOR") || s.failure != nil {
		return s.failure == nil
	}
	const verdict = "CMAKE_FIND_VALIDATOR_STATUS"
	accepted := false
	s.failure = s.InScope(func() error {
		s.Set(verdict, "TRUE")
		err := s.Invoke(s.args.Value("VALIDATOR"), verdict, candidate)
		accepted = err == nil && value.IsOn(s.Get(verdict))
		return err
	})
	return accepted
}

// keep settles a result that was known before the call: an untyped -D value gets its type.
// Since policy CMP0125 a relative value becomes absolute only if it exists, so -DGIT_EXECUTABLE=git stays a name.
func (s *itemSearch) keep(known string) {
	settled, entry := known, s.Project.Cache[s.result]
	untyped := entry.HasValue() && entry.Type == "UNINITIALIZED"
	if s.Policies().IsNew(125) && known != "" && !paths.IsAbs(known) {
		if full := s.CommandLinePath(known); s.Exists(full) {
			settled = full
		} else if untyped && !s.args.Has("NO_CACHE") {
			entry.Type, entry.Help = s.kind.entryType, s.help()
		}
	}
	if untyped || settled != known || s.args.Has("NO_CACHE") {
		s.store(settled)
	}
}

func (s *itemSearch) help() string { return cmp.Or(s.doc, s.kind.help) }

func (s *itemSearch) store(found string) {
	if s.args.Has("NO_CACHE") {
		s.Set(s.result, found)
		return
	}
	entryType, help, force := s.kind.entryType, s.help(), true
	if entry := s.Project.Cache[s.result]; entry.HasValue() {
		if entry.Type == "UNINITIALIZED" {
			force = s.Policies().IsNew(125)
		} else {
			entryType, help = entry.Type, entry.Help
		}
	}
	s.SetCache(s.result, found, entryType, help, force)
	if _, shadowed := s.LookupNormal(s.result); shadowed {
		s.Set(s.result, s.Project.Cache[s.result].Value)
	}
}
