package core

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

type arity int

const (
	flag arity = iota
	single
	multiple
)

// keyword is one keyword of cmake_parse_arguments, with what was given for it.
type keyword struct {
	name    string
	arity   arity
	seen    bool
	lacking bool // some occurrence had no value
	values  []string
}

func parseArguments(call *interp.Call) error {
	args := call.Args
	fromArgv := len(args) > 0 && args[0] == "PARSE_ARGV"
	if len(args) < 4 || fromArgv && len(args) != 6 {
		err := usage(call, "[PARSE_ARGV <n>] <prefix> <options> <one-value keywords> <multi-value keywords> <args>...")
		if fromArgv && len(args) >= 4 {
			return call.EndRun(err)
		}
		return err
	}
	var input []string
	if fromArgv {
		var err error
		if input, err = functionArguments(call, args[1]); err != nil {
			return call.EndRun(err)
		}
		args = args[2:]
	} else {
		input = make([]string, 0, len(args)-4)
		for _, arg := range args[4:] {
			input = value.AppendSplit(input, arg, false)
		}
	}
	keywords := declareKeywords(call, args[1:4])
	unparsed := sortArguments(keywords, input)
	publish(call, args[0]+"_", keywords, unparsed, fromArgv)
	return nil
}

// functionArguments returns the running function's arguments from a position on.
func functionArguments(call *interp.Call, position string) ([]string, error) {
	first, err := strconv.ParseUint(position, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("PARSE_ARGV needs a position, and \"%s\" is not one", position)
	}
	count, err := strconv.ParseUint(call.Get("ARGC"), 10, 31)
	if err != nil {
		return nil, errors.New("PARSE_ARGV works only inside a function")
	}
	var args []string
	for i := first; i < count; i++ {
		name := "ARGV" + strconv.FormatUint(i, 10)
		arg, defined := call.Lookup(name)
		if !defined {
			return nil, errors.New("PARSE_ARGV needs " + name + ", which is not set")
		}
		args = append(args, arg)
	}
	return args, nil
}

func declareKeywords(call *interp.Call, lists []string) []keyword {
	var (
		keywords = make([]keyword, 0, 12)
		room     [16]string
	)
	for kind, list := range lists {
		for _, name := range value.AppendSplit(room[:0], list, false) {
			if findKeyword(keywords, name) != nil {
				call.Warnf("the keyword %s is defined more than once", name)
			}
			keywords = append(keywords, keyword{name: name, arity: arity(kind)})
		}
	}
	return keywords
}

func findKeyword(keywords []keyword, name string) *keyword {
	for i := range keywords {
		if keywords[i].name == name {
			return &keywords[i]
		}
	}
	return nil
}

// sortArguments gives each keyword its values, and returns the arguments that belong to none.
func sortArguments(keywords []keyword, input []string) (unparsed []string) {
	var open *keyword
	waiting := false // for the first value of open
	for _, arg := range input {
		next := findKeyword(keywords, arg)
		switch {
		case next != nil:
			if waiting {
				open.lacking = true
			}
			open, waiting, next.seen = next, next.arity != flag, true
		case open != nil && open.arity == multiple:
			open.values, waiting = append(open.values, arg), false
		case waiting:
			open.values, waiting = append(open.values[:0], arg), false
		default:
			unparsed = append(unparsed, arg)
		}
	}
	if waiting {
		open.lacking = true
	}
	return unparsed
}

func publish(call *interp.Call, prefix string, keywords []keyword, unparsed []string, fromArgv bool) {
	setList := func(name string, values []string) {
		if len(values) == 0 {
			call.Unset(prefix + name)
			return
		}
		for i := 0; fromArgv && i < len(values); i++ {
			values[i] = strings.ReplaceAll(values[i], ";", `\;`)
		}
		call.Set(prefix+name, value.Join(values))
	}
	var lacking []string
	for _, k := range keywords {
		if k.lacking {
			lacking = append(lacking, k.name)
		}
		switch {
		case k.arity == flag:
			call.Set(prefix+k.name, choose(k.seen, "TRUE", "FALSE"))
		case k.arity == multiple:
			setList(k.name, k.values)
		case value.Join(k.values) != "" || k.seen && fromArgv && call.Policies().IsNew(174):
			call.Set(prefix+k.name, value.Join(k.values))
		default:
			call.Unset(prefix + k.name)
		}
	}
	slices.Sort(lacking)
	setList("UNPARSED_ARGUMENTS", unparsed)
	setList("KEYWORDS_MISSING_VALUES", lacking)
}
