package targets

import (
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

// selectHolders returns what a scope keyword and the words after it name.
// Reading goes through aliases; writing to one is an error.
func selectHolders(in *interp.Interp, scope string, words []string, writing bool) ([]holder, error) {
	switch scope {
	case "GLOBAL":
		if len(words) > 0 {
			return nil, in.Errorf("the GLOBAL scope takes no name, but %q was given", words[0])
		}
		return []holder{globalHolder{}}, nil
	case "DIRECTORY":
		if len(words) > 1 {
			return nil, in.Errorf("the DIRECTORY scope takes at most one name")
		}
		dir, err := findDirectory(in, append(words, "")[0])
		return []holder{directoryHolder{dir}}, err
	case "TARGET":
		find := FindThroughAlias
		if writing {
			find = Find
		}
		return each(words, func(name string) (holder, error) {
			target, err := find(in, name)
			return targetHolder{target, name}, err
		})
	case "SOURCE":
		return selectSources(in, words)
	case "TEST":
		return selectTests(in, words)
	case "INSTALL":
		return each(words, func(name string) (holder, error) { return installedFile(in, name), nil })
	case "CACHE":
		return each(words, func(name string) (holder, error) { return cacheHolder{name}, nil })
	}
	return nil, in.Errorf("%q is no scope of properties", scope).
		WithHint("the scopes are GLOBAL, DIRECTORY, TARGET, SOURCE, INSTALL, TEST and CACHE")
}

func each[T any](names []string, find func(name string) (T, error)) ([]T, error) {
	found := make([]T, len(names))
	for i, name := range names {
		var err error
		if found[i], err = find(name); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// findDirectory returns the directory with that source or binary folder; "" is the current one.
func findDirectory(in *interp.Interp, name string) (*model.Directory, error) {
	if name == "" {
		return in.Dir(), nil
	}
	folder := in.SourcePath(name)
	if dir := in.Project.FindDirectory(folder); dir != nil {
		return dir, nil
	}
	return nil, in.Errorf("%s is not a directory of the project, or has not been added yet", folder)
}

func selectSources(in *interp.Interp, words []string) ([]holder, error) {
	args := interp.Keywords{Multi: "DIRECTORY TARGET_DIRECTORY"}.Parse(words)
	dirs, err := each(args.Values("DIRECTORY"), func(name string) (*model.Directory, error) { return findDirectory(in, name) })
	if err != nil {
		return nil, err
	}
	for _, name := range args.Values("TARGET_DIRECTORY") {
		target, err := FindThroughAlias(in, name)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, target.Dir)
	}
	elsewhere := args.Has("DIRECTORY") || args.Has("TARGET_DIRECTORY")
	if !elsewhere {
		dirs = append(dirs, in.Dir())
	} else if len(dirs) == 0 {
		return nil, in.Errorf("DIRECTORY and TARGET_DIRECTORY need a value")
	}
	dirs = distinct.InPlace(dirs)
	var holders []holder
	for _, name := range args.Rest {
		if elsewhere {
			name = in.SourcePath(name)
		}
		for _, dir := range dirs {
			holders = append(holders, sourceHolder{dir, name})
		}
	}
	return holders, nil
}

func selectTests(in *interp.Interp, words []string) ([]holder, error) {
	args := interp.Keywords{Single: "DIRECTORY"}.Parse(words)
	dir, err := findDirectory(in, args.Value("DIRECTORY"))
	if err != nil {
		return nil, err
	}
	return each(args.Rest, func(name string) (holder, error) {
		test := findTest(in, dir, name)
		if test == nil {
			return nil, in.Errorf("there is no test %q in %s", name, dir.SourceDir)
		}
		return plainHolder{"TEST", &test.Props, dir}, nil
	})
}
