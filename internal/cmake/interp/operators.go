package interp

import (
	"cmp"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// unaryTest applies an operator such as EXISTS. known is false if word is none.
func (c *conditions) unaryTest(word, subject string) (holds, known bool) {
	switch word {
	case "DEFINED":
		return c.isDefined(subject), true
	case "TARGET":
		return c.dirs.Dir().FindTarget(subject) != nil, true
	case "COMMAND":
		return c.commands.HasCommand(subject), true
	case "POLICY":
		_, exists := ParsePolicy(subject)
		return exists, true
	case "TEST":
		return slices.ContainsFunc(c.dirs.Dir().Tests, func(test *model.Test) bool { return test.Name == subject }),
			c.policies.Policies().IsNew(operatorPolicy(word))
	case "IS_ABSOLUTE":
		return cmpath.IsFull(subject), true
	case "EXISTS", "IS_DIRECTORY", "IS_SYMLINK", "IS_READABLE", "IS_WRITABLE", "IS_EXECUTABLE":
		return subject != "" && c.fileTest(word, c.dirs.workingPath(subject)), true
	}
	return false, false
}

func (c *conditions) isDefined(name string) (defined bool) {
	if inner, ok := Braced(name, "ENV"); ok {
		_, defined = c.host.LookupEnv(inner)
	} else if inner, ok := Braced(name, "CACHE"); ok {
		_, defined = c.vars.LookupCache(inner)
		defined = defined || c.vars.scopes.cache[inner] != nil // mark_as_advanced() may have made one with no value
	} else {
		_, defined = c.vars.Lookup(name)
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

func (c *conditions) fileTest(word, path string) bool {
	if word == "IS_SYMLINK" {
		info, exists := c.host.Lstat(path)
		return exists && info.Mode&fs.ModeSymlink != 0
	}
	info, exists := c.modules.stat(path)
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
func (c *conditions) binaryTest(left operand, word string, right operand) (holds, known bool, err error) {
	if policy := operatorPolicy(word); policy != 0 && !c.policies.Policies().IsNew(policy) {
		return false, false, nil
	}
	switch word {
	case "MATCHES":
		re, err := c.regexes.Regex(right.text)
		if err != nil {
			return false, true, err
		}
		match, err := re.Search(c.resolve(left))
		c.vars.SetMatch(&match)
		return match.Has(0), true, err
	case "IN_LIST":
		wanted := c.resolve(left)
		list, defined := c.vars.Lookup(right.text)
		if err := c.limits.CheckList(list); err != nil {
			return false, true, err
		}
		return defined && list == "" && wanted == "" || value.Index(list, wanted) >= 0, true, nil
	case "PATH_EQUAL":
		return singleSlashes(c.resolve(left)) == singleSlashes(c.resolve(right)), true, nil
	case "IS_NEWER_THAN":
		first, firstErr := c.host.ModTime(c.dirs.workingPath(left.text))
		second, secondErr := c.host.ModTime(c.dirs.workingPath(right.text))
		return firstErr != nil || secondErr != nil || !first.Before(second), true, nil
	}
	holds, known = c.compare(left, word, right)
	return holds, known, nil
}

// compare applies the orderings of numbers, strings and versions.
func (c *conditions) compare(left operand, word string, right operand) (holds, known bool) {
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
	switch a, b := c.resolve(left), c.resolve(right); {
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
