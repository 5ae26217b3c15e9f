package core

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
)

// jsonPathError is a failure at one place in a document.
type jsonPathError struct {
	path    []string
	message string
}

func (e *jsonPathError) Error() string { return e.message }

func failAt(path []string, format string, args ...any) error {
	return &jsonPathError{path: path, message: fmt.Sprintf(format, args...)}
}

func stringJSON(call *interp.Call, args []string) error {
	result, errorVariable, args := args[0], "", args[1:]
	if args[0] == "ERROR_VARIABLE" {
		errorVariable, args = args[1], args[2:]
	}
	text, err := queryJSON(args)
	if errorVariable == "" && err != nil {
		return err
	}
	if err != nil {
		text = "NOTFOUND"
		if located, ok := errors.AsType[*jsonPathError](err); ok {
			text = strings.Join(located.path, "-") + "-NOTFOUND"
		}
		call.Set(errorVariable, err.Error())
	} else if errorVariable != "" {
		call.Set(errorVariable, "NOTFOUND")
	}
	return store(call, result, text)
}

// queryJSON runs <mode> <json> <args>...
func queryJSON(args []string) (string, error) {
	trailing := map[string]int{"GET": 0, "TYPE": 0, "LENGTH": 0, "MEMBER": 1, "REMOVE": 1, "EQUAL": 1, "SET": 2}
	if len(args) < 2 {
		return "", errors.New("it needs a mode and a JSON text")
	}
	mode, rest := args[0], args[2:]
	count, known := trailing[mode]
	if !known {
		return "", fmt.Errorf("unknown mode \"%s\"; there are GET, TYPE, MEMBER, LENGTH, REMOVE, SET and EQUAL", mode)
	}
	if len(rest) < count {
		return "", fmt.Errorf("%s needs more arguments", mode)
	}
	root, err := parseJSON(args[1])
	if err != nil {
		return "", err
	}
	if mode == "EQUAL" {
		other, err := parseJSON(rest[0])
		return choose(formatJSON(root) == formatJSON(other), "ON", "OFF"), err
	}
	if mode == "SET" || mode == "REMOVE" {
		return changeJSON(root, rest, mode == "REMOVE")
	}
	node := root
	path := rest[:len(rest)-count]
	for i := range path {
		if node, err = childOf(node, path[:i+1]); err != nil {
			return "", err
		}
	}
	return describeJSON(mode, node, rest)
}

func describeJSON(mode string, node any, path []string) (string, error) {
	object, isObject := node.(map[string]any)
	array, isArray := node.([]any)
	switch {
	case mode == "TYPE":
		return jsonType(node), nil
	case mode == "GET":
		return jsonText(node), nil
	case mode == "LENGTH" && (isObject || isArray):
		return strconv.Itoa(len(object) + len(array)), nil
	case mode == "LENGTH":
		return "", failAt(path, "LENGTH needs an ARRAY or an OBJECT, not a value of type %s", jsonType(node))
	case !isObject:
		return "", failAt(path[:len(path)-1], "MEMBER needs an OBJECT, not a value of type %s", jsonType(node))
	}
	index, err := jsonIndex(path, len(object))
	if err != nil {
		return "", err
	}
	return slices.Sorted(maps.Keys(object))[index], nil
}

// jsonIndex reads the last step of path as an index below size.
func jsonIndex(path []string, size int) (int, error) {
	step := path[len(path)-1]
	index, err := strconv.ParseUint(step, 10, 31)
	if err != nil {
		return 0, failAt(path, "expected an index, found '%s'", step)
	}
	if int(index) >= size {
		return 0, failAt(path, "the index %d is not less than the length %d", index, size)
	}
	return int(index), nil
}

// childOf takes the last step of path from node.
func childOf(node any, path []string) (any, error) {
	switch node := node.(type) {
	case map[string]any:
		if child, ok := node[path[len(path)-1]]; ok {
			return child, nil
		}
		return nil, failAt(path, "member '%s' not found", strings.Join(path, " "))
	case []any:
		index, err := jsonIndex(path, len(node))
		if err != nil {
			return nil, err
		}
		return node[index], nil
	}
	return nil, failAt(path, "'%s' cannot be looked up in a value of type %s", path[len(path)-1], jsonType(node))
}

// jsonChange is a SET, or a REMOVE.
type jsonChange struct {
	path        []string
	remove      bool
	replacement any
}

func changeJSON(root any, args []string, remove bool) (text string, err error) {
	change := jsonChange{path: args, remove: remove}
	if !remove {
		change.path = args[:len(args)-1]
		if change.replacement, err = parseJSON(args[len(args)-1]); err != nil {
			return "", err
		}
	}
	if root, err = change.apply(root, 0); err != nil {
		return "", err
	}
	return formatJSON(root), nil
}

// apply returns node changed. It lies depth steps down the path.
func (c jsonChange) apply(node any, depth int) (any, error) {
	path, last := c.path[:depth+1], depth+1 == len(c.path)
	child, err := c.replacement, error(nil)
	if !last {
		if child, err = childOf(node, path); err == nil {
			child, err = c.apply(child, depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
	switch node := node.(type) {
	case map[string]any:
		node[path[depth]] = child
		if last && c.remove {
			delete(node, path[depth])
		}
		return node, nil
	case []any:
		if index, err := strconv.ParseUint(path[depth], 10, 31); err == nil && !c.remove && int(index) >= len(node) {
			return append(node, child), nil
		}
		index, err := jsonIndex(path, len(node))
		if err != nil {
			return nil, err
		}
		node[index] = child
		if last && c.remove {
			return slices.Delete(node, index, index+1), nil
		}
		return node, nil
	}
	if !c.remove {
		return nil, fmt.Errorf("SET needs an ARRAY or an OBJECT, not a value of type %s", jsonType(node))
	}
	return nil, failAt(path[:depth], "REMOVE needs an ARRAY or an OBJECT, not a value of type %s", jsonType(node))
}
