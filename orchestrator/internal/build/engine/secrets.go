package engine

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/observe"
)

// Any argument of a command may hold a secret. So arguments are written in the
// plan alone. Records and stored results have marks in their place, which only
// somebody who has the same command can turn back into text.

const argumentMarkStart, argumentMarkLength = "\x01#", 18

// argumentMark stands for an argument, which has marks for the roots.
func argumentMark(argument string) string {
	return (argumentMarkStart + digest.Strings(argument).String())[:argumentMarkLength]
}

// spellArguments replaces the marks of arguments in text by those that the job has now.
func spellArguments(roots actor.Roots, j *job, text string) string {
	for _, command := range j.Commands {
		for _, argument := range command.Args {
			for _, keyed := range []string{argument, roots.Abstract(argument)} {
				text = strings.ReplaceAll(text, argumentMark(keyed), roots.Display(argument))
			}
		}
	}
	for {
		start := strings.Index(text, argumentMarkStart)
		if start < 0 {
			return text
		}
		text = text[:start] + "(no longer given)" + text[min(start+argumentMarkLength, len(text)):]
	}
}

func isDivider(r rune) bool { return strings.ContainsRune(" \t\n=,;:'\"\\", r) }

// wordsOf returns the pieces of a job's arguments that a tool may echo, the longest first, each with its mark.
func wordsOf(roots actor.Roots, j *job) (words, marks []string) {
	const shortestSecret = 4
	for _, command := range j.Commands {
		for _, argument := range command.Args {
			for word := range strings.FieldsFuncSeq(roots.Abstract(argument), isDivider) {
				words = append(words, word)
				if word[0] == '-' { // as in -DNAME
					words = append(words, word[min(2, len(word)):])
				}
			}
		}
	}
	words = slices.DeleteFunc(distinct.InPlace(words), func(word string) bool { return len(word) < shortestSecret || strings.Contains(word, "\x00") })
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for range words {
		marks = append(marks, "\x00A"+strconv.Itoa(len(marks))+";")
	}
	return words, marks
}

func replaceAll(text string, from, to []string) string {
	var pairs []string
	for i := range from {
		pairs = append(pairs, from[i], to[i])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// storedOutput returns what a job printed as the store is to hold it: without the roots or any part of its arguments.
func storedOutput(roots actor.Roots, j *job, printed string) string {
	if printed == "" {
		return ""
	}
	words, marks := wordsOf(roots, j)
	return replaceAll(roots.Abstract(printed), words, marks)
}

// replayedOutput undoes storedOutput.
func replayedOutput(roots actor.Roots, j *job, stored string) string {
	if stored == "" {
		return ""
	}
	words, marks := wordsOf(roots, j)
	return roots.Concrete(replaceAll(stored, marks, words))
}

// hideSecrets replaces each absence whose name comes, even in part, from an argument or a variable by one that keeps only
// hashes. Programs try their arguments as files, and what is no file may be anything.
func (e *effects) hideSecrets(facts []*observe.Fact) []*observe.Fact {
	const shortestSecret = 6
	given := slices.Clone(e.Env)
	for _, command := range e.job.Commands {
		given = append(given, command.Args...)
	}
	text := strings.Join(given, "\n")
	words := slices.DeleteFunc(strings.FieldsFunc(text, isDivider), func(word string) bool { return len(word) < shortestSecret })
	words = distinct.InPlace(words)
	isGiven := func(part string) bool {
		return len(part) >= shortestSecret && (strings.Contains(text, part) || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(part, word) }))
	}
	for i, f := range facts {
		if f.Kind != observe.Absent || e.jobs.maker(e.view.File(f.Subject.Name)) != nil {
			continue
		}
		for name := f.Subject.Name; name != observe.FolderOf(name); name = observe.FolderOf(name) {
			if isGiven(path.Base(name)) {
				if observe.Stat(name).Kind == observe.Absent {
					facts[i] = e.view.Fact(e.view.Subject(observe.HiddenAbsence, observe.HideAbsence(f.Subject.Name).Name), observe.State{})
				}
				break
			}
		}
	}
	return facts
}
