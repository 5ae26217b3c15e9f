package inputs

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/observe"
)

// looseCall is a C or C++ compile keyed without what cannot alter its object: comments that move no code, a
// -D or -U whose name no file has, and a folder of headers in which no search ends. That takes no run of the compiler.
type looseCall struct {
	*call
	inputs actor.Inputs
	// optional are the flags that its key has only if they prove to matter.
	optional []optionalFlag
	// keepsComments says that a flag lets comments matter, and keepsFolders the same of folders.
	keepsComments, keepsFolders bool
}

type optionalFlag struct{ name, value string }

// recordingFlags put the command line or all macros into the object, or have it made from a precompiled header, whose words are unknown.
var recordingFlags = flagsOf(`-g3 -ggdb3 --debug=3 -fdebug-macro -frecord-* -grecord-command-line -gcodeview* -fembed-bitcode* -include-pch -Winvalid-pch -S -E @*`)

var commentFlags = flagsOf(`-Wdocumentation* -Werror=documentation* -Weverything -Wimplicit-fallthrough=1 -Wimplicit-fallthrough=2 -Wtraditional -Wc90-c99-compat
	-Werror=implicit-fallthrough=1 -Werror=traditional -Werror=c90-c99-compat
	-ansi -std=c89 -std=c90 -std=gnu89 -std=gnu90 -std=iso9899* -finput-charset=* -Wtrailing-whitespace* -Wleading-whitespace*`)

var folderFlags = flagsOf(`-Wmissing-include-dirs -Werror=missing-include-dirs -Wpoison-system-directories -Weverything -I-`)

func (c *call) Loose() actor.Call {
	a := c.action
	if a.Kind != action.Compile || c.preprocessing() == nil || a.Tool.MSVCStyle || a.Tool.Language != "C" && a.Tool.Language != "CXX" ||
		c.needs.HidesPaths || c.needs.Uncacheable != "" || slices.ContainsFunc(a.Inputs, isPrecompiledHeader) {
		return nil
	}
	args := a.Commands[0].Args
	flags := slices.Clone(args)
	for _, arg := range args {
		if passedOn, ok := strings.CutPrefix(arg, "-Wp,"); ok {
			flags = append(flags, strings.Split(passedOn, ",")...)
		}
	}
	has := func(set *flagSet) bool {
		return slices.ContainsFunc(flags, func(arg string) bool { return set.takes(&flagReader{}, arg) })
	}
	clang := a.Tool.ID != "GNU"
	if has(recordingFlags()) || clang && slices.Contains(args, "-grecord-gcc-switches") {
		return nil
	}
	// Clang's debug information has a checksum of each file.
	l := &looseCall{call: c, keepsComments: has(commentFlags()) || clang && c.needs.Debug, keepsFolders: has(folderFlags())}
	l.inputs.Note(actor.Other, "loose key 2")
	dropped := l.takeOptional(args)
	source, argument := c.Roots.Abstract(a.Source), 0
	for _, part := range c.in.Parts {
		drop := part.Role == actor.File && part.Name == source
		if part.Role == actor.Argument {
			drop, argument = dropped[argument], argument+1
		}
		if !drop {
			l.inputs.Parts = append(l.inputs.Parts, part)
		}
	}
	return l
}

// takeOptional returns which arguments it has taken.
func (l *looseCall) takeOptional(args []string) []bool {
	taken := make([]bool, len(args))
	for r := (flagReader{args: args}); r.next(); {
		start := len(args) - len(r.args) - 1
		if strings.HasPrefix(r.arg, "-X") {
			r.takeValue()
			continue
		}
		for _, name := range []string{"-D", "-U", "-I", "-isystem", "-iquote"} {
			if !r.prefix(name) {
				continue
			}
			if r.value == "" {
				r.takeValue()
			}
			l.optional = append(l.optional, optionalFlag{name, r.value})
			taken[start], taken[len(args)-len(r.args)-1] = true, true
			break
		}
	}
	return taken
}

func (l *looseCall) Inputs() *actor.Inputs { return &l.inputs }

func (l *looseCall) Read(discovered []*observe.Subject) *actor.Reading {
	searched := map[*observe.Subject]bool{}
	r := l.read(discovered, searched)
	if slices.ContainsFunc(r.Discovered, func(f *observe.Fact) bool { return !f.Kind.IsFile() }) {
		return r
	}
	u := l.unitOf(r.Discovered)
	if u == nil || slices.ContainsFunc(r.Unread, func(file *observe.Subject) bool { return isPrecompiledHeader(file.Name) }) {
		r.Uncacheable = "not all its words are known"
		return r
	}
	for i, f := range r.Discovered { // their parts come first
		if !l.keepsComments {
			r.Parts[i].Digest = l.codeDigest(f)
		}
	}
	mentions, dir := u.mentioning(), l.action.DirOf(l.action.Commands[0])
	given := map[string]int{}
	for _, definition := range l.needs.Definitions {
		name, _ := cutIdentifier([]byte(definition))
		given[string(name)]++
	}
	for _, flag := range l.optional {
		if flag.name == "-D" || flag.name == "-U" {
			name, _, _ := strings.Cut(flag.value, "=")
			if given[name] > 1 || !isOrdinaryDefinition(flag.value) || mentions(name) {
				r.Note(actor.Argument, flag.name+flag.value)
			}
		} else if l.keepsFolders || !path.IsAbs(flag.value) && strings.ContainsAny(flag.value, "=$") || searched[l.View.Resolve(Absolute(dir, flag.value))] {
			r.Note(actor.Argument, flag.name+l.Roots.Abstract(flag.value))
		}
	}
	for _, folder := range slices.Concat(l.needs.Search.Quoted, l.needs.Search.Angled) { // their order among those that other flags give
		if searched[l.View.Resolve(folder)] {
			r.Note(actor.Other, l.Roots.Abstract(folder))
		}
	}
	return r
}

// isOrdinaryDefinition reports whether a value of -D is sure to be accepted, and names
// nothing that the compiler itself defines or uses: no keyword, suffix or reserved name.
func isOrdinaryDefinition(definition string) bool {
	name, rest := cutIdentifier([]byte(definition))
	if len(name) < 3 || name[0] < 'A' || name[0] == '_' || strings.ToLower(string(name)) == string(name) || string(name) == "ULL" || len(rest) > 0 && rest[0] != '=' {
		return false
	}
	for t := (tokenizer{text: rest}); ; {
		switch kind := t.next(); {
		case kind == endOfText:
			return true
		case kind == endOfLine, kind == punctuator && strings.IndexByte(`#"'\*`, t.token()[0]) >= 0, kind == wordToken && t.token()[0] == '_':
			return false
		}
	}
}
