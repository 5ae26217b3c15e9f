package core

import (
	"errors"
	"strings"

	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/regex"
)

func regexCommands() form.Table {
	return form.Table{
		"MATCH":    form.Of(3, form.Many, "<regex> <variable> <input>...", regexMatch),
		"MATCHALL": form.Of(3, form.Many, "<regex> <variable> <input>...", regexMatchAll),
		"REPLACE":  form.Of(4, form.Many, "<regex> <replacement> <variable> <input>...", regexReplace),
	}
}

func regexMatch(call *interp.Call, args []string) error {
	re, err := call.Regex(args[0])
	if err != nil {
		return err
	}
	match, err := re.Search(strings.Join(args[2:], ""))
	if err != nil {
		return err
	}
	if match.Has(0) && match.Group(0) == "" {
		return errors.New("the regular expression \"" + args[0] + "\" matched an empty string")
	}
	call.SetMatch(&match)
	return store(call, args[1], match.Group(0))
}

func regexMatchAll(call *interp.Call, args []string) error {
	re, err := call.Regex(args[0])
	if err != nil {
		return err
	}
	var (
		matches strings.Builder
		last    regex.Match
	)
	_, err = re.Each(strings.Join(args[2:], ""), func(_ string, match regex.Match) error {
		matches.WriteByte(';')
		matches.WriteString(match.Group(0))
		last = match
		return nil
	})
	if err != nil {
		return err
	}
	call.SetMatch(&last)
	return store(call, args[1], strings.TrimPrefix(matches.String(), ";"))
}

func regexReplace(call *interp.Call, args []string) error {
	re, err := call.Regex(args[0])
	if err != nil {
		return err
	}
	replacer, err := re.Replacer(args[1])
	if err != nil {
		return err
	}
	text, last, err := replacer.Replace(strings.Join(args[3:], ""), interp.MaxValueSize)
	if err != nil {
		return err
	}
	call.SetMatch(&last)
	return store(call, args[2], text)
}
