package ui

import (
	"path/filepath"
	"strings"

	"ortbuild/internal/api/action"
)

const (
	red    = "1;31"
	yellow = "1;33"
	cyan   = "36"
	green  = "1;32"
	bold   = "1"
)

func (c *Console) paint(colour, text string) string {
	if !c.style.Color {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// oneLine puts single spaces in place of each run of blanks and line breaks.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// stripColour removes the escape sequences that compilers colour their messages with.
func stripColour(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "\x1b[")
		plain.WriteString(before)
		end := strings.IndexFunc(after, func(r rune) bool { return r >= '@' && r <= '~' })
		if !found || end < 0 {
			return plain.String()
		}
		text = after[end+1:]
	}
}

// commandLines returns an action's commands as they could be pasted into a shell.
func commandLines(a *action.Action) string {
	var text strings.Builder
	for _, command := range a.Commands {
		if command.Dir != "" && command.Dir != a.Dir {
			text.WriteString(ShellLine([]string{"cd", command.Dir}) + " && ")
		}
		text.WriteString(ShellLine(command.Args) + "\n")
	}
	return text.String()
}

// ShellLine joins arguments, quoting those that a POSIX shell would not take as they are.
func ShellLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsAny(arg, " \t\r\n\"'`$&|;<>()[]{}*?#~!\\") {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Relative returns path as seen from dir if it lies inside it, else unchanged.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil && !strings.HasPrefix(filepath.ToSlash(relative)+"/", "../") {
		return relative
	}
	return path
}
