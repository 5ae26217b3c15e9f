package interp

import (
	"cmp"
	"io/fs"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// unaryTest applies an operator such as EXISTS. known is false if word is none.
func (in *Interp) unaryTest(word, subject string) (holds, known bool) {
	switch word {
	case "DEFINED":
		return in.isDefined(subject), true
	case "TARGET":
		return in.Dir().FindTarget(subject) != nil, true
	case "COMMAND":
		return in.HasCommand(subject), true
	case "POLICY":
		_, exists := ParsePolicy(subject)
		return exists, true
	case "TEST":
		return slices.ContainsFunc(in.Dir().Tests, func(test *model.Test) bool { return test.Name == subject }),
			in.Policies().IsNew(operatorPolicy(word))
	case "IS_ABSOLUTE":
		return cmpath.IsFull(subject), true
	case "EXISTS", "IS_DIRECTORY", "IS_SYMLINK", "IS_READABLE", "IS_WRITABLE", "IS_EXECUTABLE":
		return subject != "" && in.fileTest(word, in.workingPath(subject)), true
	}
	return false, false
}

func (in *Interp) isDefined(name string) (defined bool) {
	if inner, ok := Braced(name, "ENV"); ok {
		_, defined = in.Host.LookupEnv(inner)
	} else if inner, ok := Braced(name, "CACHE"); ok {
		_, defined = in.LookupCache(inner)
	} else {
		_, defined = in.Lookup(name)
	}
	return defined
}

// Braced returns the name inside text if text is like ENV{name}, for the prefix ENV.
func Braced(text, prefix string) (string, bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok || len(rest) < 3 || rest[0] != '{' || rest[len(rest)-1] != '}' {
		return "", false
	}
	return rest[1 : len(rest)-1], true
}

// workingPath resolves a path as the operating system would for CMake, which runs in the top binary folder.
func (in *Interp) workingPath(path string) string {
	if path = filepath.ToSlash(path); paths.IsAbs(path) {
		return path
	}
	return in.Project.BinaryDir + "/" + path
}

func (in *Interp) fileTest(word, path string) bool {
	if word == "IS_SYMLINK" {
		info, exists := in.Host.Lstat(path)
		return exists && info.Mode&fs.ModeSymlink != 0
	}
	info, exists := in.stat(path)
	if strings.HasSuffix(path, "/") {
		exists = exists && info.Mode.IsDir()
	}
	switch word {
	case "IS_DIRECTORY":
		return exists && info.Mode.IsDir()
	case "IS_READABLE":
		return exists && info.Mode&0o444 != 0
	case "IS_WRITABLE":
		return exists && info.Mode&0o222 != 0
	case "IS_EXECUTABLE":
		return exists && (info.Mode&0o111 != 0 || runtime.GOOS == "windows")
	}
	return exists
}

// binaryTest applies an operator such as STREQUAL. known is false if word is none.
func (in *Interp) binaryTest(left operand, word string, right operand) (holds, known bool, err error) {
	if policy := operatorPolicy(word); policy != 0 && !in.Policies().IsNew(policy) {
		return false, false, nil
	}
	switch word {
	case "MATCHES":
		re, err := in.Regex(right.text)
		if err != nil {
			return false, true, err
		}
		match, err := re.Search(in.resolve(left))
		in.SetMatch(&match)
		return match.Has(0), true, err
	case "IN_LIST":
		wanted := in.resolve(left)
		list, defined := in.Lookup(right.text)
		if err := in.CheckList(list); err != nil {
			return false, true, err
		}
		return defined && list == "" && wanted == "" || value.Index(list, wanted) >= 0, true, nil
	case "PATH_EQUAL":
		return singleSlashes(in.resolve(left)) == singleSlashes(in.resolve(right)), true, nil
	case "IS_NEWER_THAN":
		first, firstErr := in.Host.ModTime(in.workingPath(left.text))
		second, secondErr := in.Host.ModTime(in.workingPath(right.text))
		return firstErr != nil || secondErr != nil || !first.Before(second), true, nil
	}
	holds, known = in.compare(left, word, right)
	return holds, known, nil
}

// compare applies the orderings of numbers, strings and versions.
func (in *Interp) compare(left operand, word string, right operand) (holds, known bool) {
	relation, ofStrings := strings.CutPrefix(word, "STR")
	ofVersions := false
	if !ofStrings {
		relation, ofVersions = strings.CutPrefix(word, "VERSION_")
	}
	var lowest, highest int
	switch relation {
	case "LESS":
		lowest, highest = -1, -1
	case "LESS_EQUAL":
		lowest = -1
	case "EQUAL":
	case "GREATER_EQUAL":
		highest = 1
	case "GREATER":
		lowest, highest = 1, 1
	default:
		return false, false
	}
	var order int
	switch a, b := in.resolve(left), in.resolve(right); {
	case ofStrings:
		order = strings.Compare(a, b)
	case ofVersions:
		order = value.CompareVersions(a, b)
	default:
		x, xLength := value.LeadingFloat(a)
		y, yLength := value.LeadingFloat(b)
		if xLength == 0 || yLength == 0 || math.IsNaN(x) || math.IsNaN(y) {
			return false, true
		}
		order = cmp.Compare(x, y)
	}
	return lowest <= order && order <= highest, true
}
