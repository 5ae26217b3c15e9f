package inputs

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
)

// Named returns every path that the project's own commands in an action may be
// naming, and apart from those the folders that they copy whole. Most are no file at all.
func Named(a *action.Action) (files, trees []string) {
	for _, command := range a.Commands {
		if a.Kind != action.Custom && command.Step == action.Main {
			continue
		}
		dir, words := (&describer{action: a}).dirOf(command), wordsOf(command.Args, 0)
		for i, word := range words {
			_, value, _ := strings.Cut(word, "=")
			for _, name := range append(strings.Split(value, ";"), strings.TrimPrefix(word, "<")) {
				if name != "" && name[0] != '-' {
					files = append(files, Absolute(dir, name))
				}
			}
			if i > 0 && words[i-1] == "-E" && strings.HasPrefix(word, "copy_directory") {
				for _, name := range copiedFolders(words[i+1:]) {
					trees = append(trees, Absolute(dir, name))
				}
			}
		}
	}
	return distinct.InPlace(files), trees
}

// wordsOf opens up the scripts that a command hands to shells.
func wordsOf(args []string, depth int) (words []string) {
	const maxDepth = 3
	for i, arg := range args {
		if i > 0 && depth < maxDepth && (args[i-1] == "-c" || strings.EqualFold(args[i-1], "/c")) {
			words = append(words, wordsOf(splitWords(arg, args[i-1] == "-c"), depth+1)...)
		} else {
			words = append(words, arg)
		}
	}
	return words
}

// copiedFolders returns the operands before the last, which is the destination.
func copiedFolders(rest []string) []string {
	if end := slices.IndexFunc(rest, func(word string) bool { return strings.ContainsAny(word, "&|;<>") }); end >= 0 {
		rest = rest[:end]
	}
	return rest[:max(len(rest)-1, 0)]
}
