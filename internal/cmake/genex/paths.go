package genex

import (
	"fmt"
	"runtime"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/value"
)

// addPaths adds the functions of paths.
func addPaths(t table) {
	t["PATH"] = family("PATH", pathOperations())
	t["PATH_EQUAL"] = pure(2, func(args []string) string { return value.Bit(cmpath.Equal(args[0], args[1])) })
	t["SHELL_PATH"] = function{min: 1, max: 1, eager: func(_ *Context, args []string) (string, error) {
		paths := value.Split(args[0])
		if len(paths) == 0 {
			paths = []string{""}
		}
		for i, path := range paths {
			if !cmpath.IsFull(path) {
				return "", fmt.Errorf("%q is not an absolute path", path)
			}
			paths[i] = cmpath.Native(path)
		}
		if runtime.GOOS == "windows" {
			return strings.Join(paths, ";"), nil
		}
		return strings.Join(paths, ":"), nil
	}}
}

// withOption returns an operation of count arguments that may have the word option before them.
func withOption(option string, count int, operate func(args []string, given bool) (string, error)) function {
	return function{min: count, max: count + 1, eager: func(_ *Context, args []string) (string, error) {
		given := len(args) > count
		if given && (option == "" || args[0] != option) {
			return "", fmt.Errorf("it takes %d parameter(s), not %d", count, len(args))
		}
		return operate(args[len(args)-count:], given)
	}}
}

// eachPath returns an operation on every path of a list. It has an operand if count is 2.
func eachPath(option string, count int, operate func(path, operand string, given bool) string) function {
	return withOption(option, count, func(args []string, given bool) (string, error) {
		paths := value.Split(args[0])
		if err := checkProduct(len(paths), value.Join(args[1:])); err != nil {
			return "", err
		}
		for i, path := range paths {
			paths[i] = operate(path, args[count-1], given)
		}
		return value.Join(paths), nil
	})
}

func pathOperations() table {
	t := table{
		"IS_ABSOLUTE": pure(1, func(args []string) string { return value.Bit(cmpath.IsAbsolute(args[0])) }),
		"IS_RELATIVE": pure(1, func(args []string) string { return value.Bit(!cmpath.IsAbsolute(args[0])) }),
		"IS_PREFIX": withOption("NORMALIZE", 2, func(args []string, normalize bool) (string, error) {
			return value.Bit(cmpath.IsPrefix(cmpath.NormalIf(normalize, args[0]), cmpath.NormalIf(normalize, args[1]))), nil
		}),
		"CMAKE_PATH":        eachPath("NORMALIZE", 1, func(p, _ string, normalize bool) string { return cmpath.NormalIf(normalize, cmpath.Generic(p)) }),
		"NORMAL_PATH":       eachPath("", 1, func(p, _ string, _ bool) string { return cmpath.Normal(p) }),
		"REMOVE_FILENAME":   eachPath("", 1, func(p, _ string, _ bool) string { return cmpath.RemoveFilename(p) }),
		"REPLACE_FILENAME":  eachPath("", 2, func(p, name string, _ bool) string { return cmpath.ReplaceFilename(p, name) }),
		"REMOVE_EXTENSION":  eachPath("LAST_ONLY", 1, func(p, _ string, last bool) string { return cmpath.RemoveExtension(p, last) }),
		"REPLACE_EXTENSION": eachPath("LAST_ONLY", 2, cmpath.ReplaceExtension),
		"RELATIVE_PATH":     eachPath("", 2, func(p, base string, _ bool) string { return cmpath.Relative(p, base) }),
		"ABSOLUTE_PATH": eachPath("NORMALIZE", 2, func(p, base string, normalize bool) string {
			return cmpath.NormalIf(normalize, cmpath.Absolute(p, base))
		}),
		"APPEND": {min: 1, max: many, eager: func(_ *Context, args []string) (string, error) {
			paths := value.Split(args[0])
			if err := checkProduct(len(paths), value.Join(args[1:])); err != nil {
				return "", err
			}
			for i, path := range paths {
				paths[i] = cmpath.Append(path, args[1:]...)
			}
			return value.Join(paths), nil
		}},
	}
	for name := range strings.FieldsSeq("ROOT_NAME ROOT_DIRECTORY ROOT_PATH FILENAME EXTENSION STEM RELATIVE_PART PARENT_PATH") {
		component := func(path, _ string, lastOnly bool) string {
			part, _ := cmpath.Component(path, name, lastOnly)
			return part
		}
		t["GET_"+name] = eachPath("LAST_ONLY", 1, component)
		t["HAS_"+name] = pure(1, func(args []string) string { return value.Bit(component(args[0], "", false) != "") })
	}
	return t
}
