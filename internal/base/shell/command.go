package shell

import (
	"path"
	"slices"
	"strings"
)

// Quote returns the text from which the shell makes the given word.
func (d Dialect) Quote(word string) string {
	switch {
	case IsRaw(word):
		return Text(word)
	case d == Windows:
		return quoteWindows(word)
	case word != "" && !strings.ContainsAny(word, " \t\r\n\"'\\`$&|;<>()*?[#~"):
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func quoteWindows(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\r\n\"&|<>^") {
		return word
	}
	out, backslashes := []byte{'"'}, 0
	for _, c := range []byte(word) {
		if c == '"' {
			out = append(out, strings.Repeat(`\`, backslashes+1)...)
		}
		backslashes++
		if c != '\\' {
			backslashes = 0
		}
		out = append(out, c)
	}
	return string(out) + strings.Repeat(`\`, backslashes) + `"`
}

// Join returns the command line for words.
func (d Dialect) Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = d.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Script returns the arguments that have the shell run commands in turn until one fails.
func (d Dialect) Script(commands ...[]string) []string {
	lines := make([]string, len(commands))
	for i, words := range commands {
		lines[i] = d.Join(words)
	}
	if d == Windows {
		return []string{"cmd.exe", "/C", strings.Join(lines, " && ")}
	}
	return []string{"/bin/sh", "-c", strings.Join(lines, " && ")}
}

// windowsLineLimit is what cmd.exe takes, less room for what goes around a script.
const windowsLineLimit = 8000

// Scripts is Script in as many calls as the shell's limit on a line requires. Each later call first
// repeats the changes of folder and of variables. From the first command whose effect on the
// shell cannot be repeated so, the rest stay together.
func (d Dialect) Scripts(commands ...[]string) [][]string {
	whole := d.Script(commands...)
	if d != Windows || len(whole[2]) <= windowsLineLimit {
		return [][]string{whole}
	}
	var calls, settings [][]string
	commands = unchain(commands)
	for i, words := range commands {
		switch {
		case steersCmd(words), isSetting(words) && i == len(commands)-1:
			return append(calls, d.Script(slices.Concat(settings, commands[i:])...))
		case isSetting(words):
			settings = append(settings, words)
		case len(settings) == 0:
			calls = append(calls, d.Command(words))
		default:
			calls = append(calls, d.Script(append(slices.Clip(settings), words)...))
		}
	}
	return calls
}

// unchain divides commands of cmd.exe at each &&. Script joins them to the same text again.
func unchain(commands [][]string) (simple [][]string) {
	for _, words := range commands {
		for at := slices.Index(words, Raw("&&")); at > 0 && at < len(words)-1; at = slices.Index(words, Raw("&&")) {
			simple, words = append(simple, words[:at]), words[at+1:]
		}
		simple = append(simple, words)
	}
	return simple
}

func cmdName(words []string) string { return strings.ToLower(strings.TrimPrefix(Text(words[0]), "@")) }

// isSetting reports whether a command changes the folder or a variable of cmd.exe.
func isSetting(words []string) bool {
	name := cmdName(words)
	return slices.Contains([]string{"cd", "chdir", "pushd", "popd", "path", "set", "setlocal"}, name) || len(name) == 2 && name[1] == ':'
}

// steersCmd reports whether a command may decide if later ones run, or change cmd.exe in a way that cannot be repeated.
func steersCmd(words []string) bool {
	name := cmdName(words)
	if IsBatchFile(name) || strings.HasPrefix(name, "(") || slices.Contains([]string{"call", "if", "for", "exit", "rem"}, name) {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		text := strings.ReplaceAll(word, ">&", ">")
		return IsRaw(word) && (strings.Contains(text, "&") || strings.Contains(text, "||") || isSetting(words) && strings.ContainsAny(text, "<>|"))
	})
}

// Command returns the arguments that run words: the words themselves, unless they need the shell.
// A batch file alone counts as a program, which package proc knows how to start.
func (d Dialect) Command(words []string) []string {
	if d.Needed(words) && (!IsBatchFile(words[0]) || slices.ContainsFunc(words, IsRaw)) {
		return d.Script(words)
	}
	return words
}

// IsBatchFile reports whether a program is a script of cmd.exe.
func IsBatchFile(program string) bool {
	extension := strings.ToLower(path.Ext(program))
	return extension == ".bat" || extension == ".cmd"
}

// Needed reports whether only a shell can run the command.
func (d Dialect) Needed(words []string) bool {
	if len(words) == 0 {
		return false
	}
	if slices.ContainsFunc(words, IsRaw) {
		return true
	}
	if d == Windows {
		return isWindowsBuiltin(strings.ToLower(words[0]))
	}
	switch words[0] {
	case "!", ".", ":", "{", "}", "alias", "case", "cd", "command", "do", "done", "elif", "else", "esac", "eval", "exec",
		"exit", "export", "fi", "for", "if", "read", "set", "source", "then", "trap", "type", "ulimit", "umask",
		"unset", "until", "wait", "while":
		return true
	case "echo":
		// The shell's own echo differs from the program in its options and escapes.
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") || strings.Contains(word, `\`) })
	}
	name, _, assigns := strings.Cut(words[0], "=")
	return assigns && name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r > 127 || !isNameByte(byte(r)) })
}

func isWindowsBuiltin(name string) bool {
	switch name {
	case "call", "cd", "chdir", "copy", "del", "dir", "echo", "echo.", "erase", "exit", "for", "if", "md", "mkdir", "mklink",
		"move", "popd", "pushd", "rd", "rem", "ren", "rename", "rmdir", "set", "setlocal", "start", "type":
		return true
	}
	return IsBatchFile(name)
}

// Verbatim returns the word for an argument that is to reach its command
// unchanged. An argument that is an operator and nothing else stays one.
func Verbatim(argument string) string {
	switch argument {
	case "<", ">", "<<", ">>", "|", "||", "&&", "&>", "1>", "2>", "2>&1", "1>&2":
		return Raw(argument)
	}
	return argument
}

// Loose returns the words for an argument of which only the spaces are protected from the shell.
func (d Dialect) Loose(argument string) []string {
	argument = Unescape(argument)
	if d == Windows {
		if strings.Contains(argument, " ") && !strings.Contains(argument, `"`) {
			return []string{argument}
		}
		if strings.Count(argument, `"`)%2 == 1 || strings.Contains(argument, "%") {
			return []string{Raw(argument)}
		}
		return d.Split(argument)
	}
	text := strings.ReplaceAll(argument, " ", `\ `)
	if strings.ContainsAny(text, "*?[") || strings.HasPrefix(text, "~") || strings.HasPrefix(text, "#") {
		return []string{Raw(text)}
	}
	return d.Split(text)
}
