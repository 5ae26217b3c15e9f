package ui

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"ortbuild/internal/api/report"
)

// WriteOptions prints options as a table, those that differ from their defaults first.
func WriteOptions(to io.Writer, options []report.Option, workDir string) error {
	var changed, rest []string
	for _, o := range options {
		if o.Changed {
			changed = append(changed, row(o.Name, shown(o.Value), shown(o.Default), Relative(workDir, o.SetAt)))
		} else {
			rest = append(rest, row(o.Name, shown(o.Value), oneLine(o.Help)))
		}
	}
	table := newTable(to)
	if len(changed) > 0 {
		fmt.Fprint(table, row("CHANGED", "VALUE", "DEFAULT", "SET AT"), strings.Join(changed, ""), "\n")
	}
	if len(rest) > 0 {
		fmt.Fprint(table, row("AT THEIR DEFAULTS", "VALUE", "HELP"), strings.Join(rest, ""))
	}
	if len(options) == 0 {
		fmt.Fprintln(table, "This project declares no options.")
	}
	return table.Flush()
}

func newTable(to io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(to, 0, 0, 2, ' ', 0) }

func row(cells ...string) string { return strings.Join(cells, "\t") + "\n" }

// shown fits a value into a table's column.
func shown(value string) string {
	const widest = 32
	value = oneLine(value)
	if letters := []rune(value); len(letters) > widest {
		return string(letters[:widest-3]) + "..."
	}
	return cmp.Or(value, `""`)
}
