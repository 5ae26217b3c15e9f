package plan

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/value"
)

// placeholders gives the words that each <NAME> of a rule stands for.
type placeholders map[string][]string

// templateWord is one word of a rule: literal text at even places, the names of placeholders at odd ones.
type templateWord []string

// fence surrounds a placeholder's name while the rule is split, so that its brackets are not read as redirections.
const fence = "\x01"

// template parses one command of a rule. step is "COMPILE" or "LINK".
func (l *language) template(text, step string) []templateWord {
	var fenced strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<")
		name, after, closed := strings.Cut(rest, ">")
		fenced.WriteString(before)
		if !opened {
			break
		}
		if !closed || name == "" || strings.ContainsAny(name, " <\t\"") {
			fenced.WriteString("<")
			text = rest
			continue
		}
		fenced.WriteString(l.ruleVariable(name, step))
		text = after
	}
	words, parsed := l.p.templates[fenced.String()]
	if !parsed {
		for _, word := range l.p.flags(fenced.String()) {
			words = append(words, strings.Split(word, fence))
		}
		l.p.templates[fenced.String()] = words
	}
	return words
}

// ruleVariable returns the shell text for a <NAME> that is one of the directory's variables, and fences any other.
func (l *language) ruleVariable(name, step string) string {
	if !strings.HasPrefix(name, "CMAKE_") || name == "CMAKE_LINKER" {
		return fence + name + fence
	}
	if other, ok := strings.CutSuffix(name[len("CMAKE_"):], "_COMPILER"); ok && l.p.Enabled(other) {
		compiler := l.p.language(l.Lang(other).Home.Lang(other))
		return compiler.compiler() + compiler.sysroot(step)
	}
	text := l.Get(name)
	if text == "" || strings.Contains(name, "_FLAG") {
		return text
	}
	return l.p.shell.Quote(text)
}

// expand appends the words of a template, filled in, to args.
func (l *language) expand(args []string, template []templateWord, values placeholders) []string {
	for _, parts := range template {
		if len(parts) == 1 {
			args = append(args, parts[0])
			continue
		}
		word := parts[0]
		for i := 1; i+1 < len(parts); i += 2 {
			words, known := values[parts[i]]
			if !known && parts[i] == "CMAKE_LINKER" {
				words = []string{l.Get("CMAKE_LINKER")}
			}
			if shell.IsRaw(parts[0]) {
				word += l.p.shell.Join(words)
			} else if len(words) > 0 {
				word += words[0]
				if len(words) > 1 {
					args = append(append(args, word), words[1:len(words)-1]...)
					word = words[len(words)-1]
				}
			}
			word += parts[i+1]
		}
		if word != "" {
			args = append(args, word)
		}
	}
	return args
}

// rule parses a rule variable's value, which lists commands.
func (l *language) rule(text, step string) [][]templateWord {
	var commands [][]templateWord
	for _, command := range value.Split(text) {
		commands = append(commands, l.template(command, step))
	}
	return commands
}

// commands fills in a rule. The launcher's rule goes before each command, and its program before the first.
func (l *language) commands(rule [][]templateWord, with launcher, values placeholders) []action.Command {
	commands := make([]action.Command, 0, len(rule))
	prefix, program := l.launch(with, values), with.program
	for _, template := range rule {
		l.p.words = append(append(l.p.words[:0], prefix...), program...)
		launched := len(l.p.words)
		l.p.words = l.expand(l.p.words, template, values)
		// A platform with no use for a tool, such as ranlib, names the shell's null command in its place.
		if len(l.p.words) > launched && l.p.words[launched] != ":" {
			commands = append(commands, action.Command{Args: l.p.shell.Command(slices.Clone(l.p.words))})
		}
		program = nil
	}
	return commands
}

// launcher is what goes before a target's commands: the project's rule for that, and then a program.
type launcher struct {
	rule    []templateWord
	program []string
}

// launcher returns the target's launcher for one step: "COMPILE", "LINK" or "CUSTOM". property, which may be "", names its program.
func (t *target) launcher(l *language, step, property string) (found launcher) {
	text, ok := t.Props.Lookup("RULE_LAUNCH_" + step)
	if !ok {
		text = t.Scope.Inherited("RULE_LAUNCH_" + step)
	}
	if text != "" {
		found.rule = l.template(t.p.Eval(t.Context(l.Name), text), step)
	}
	if property != "" {
		ctx := t.Context(l.Name)
		if step == "LINK" {
			ctx = t.LinkContext(l.Name, genex.LinkSettings)
		}
		ctx.Origin = t.OriginOf(property)
		found.program = dropCache(value.Split(t.p.Eval(ctx, t.Props.Get(property))))
	}
	return found
}

// launch returns the words of a launcher's rule for one command.
func (l *language) launch(with launcher, values placeholders) []string {
	return dropCache(l.expand(nil, with.rule, values))
}

// dropCache discards a launcher that runs a compiler cache, whose work the engine does itself.
func dropCache(launcher []string) []string {
	if slices.ContainsFunc(launcher, func(word string) bool {
		name := strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
		return name == "ccache" || name == "sccache"
	}) {
		return nil
	}
	return launcher
}

// attach returns the words for a flag and its value. The flag's text ends in a space if they are separate.
func attach(flag, text string) []string {
	words := strings.Fields(flag)
	if len(words) == 0 || strings.HasSuffix(flag, " ") {
		return append(words, text)
	}
	words[len(words)-1] += text
	return words
}
