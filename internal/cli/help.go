package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
)

// commandDoc is a command as the help pages, the manual and the completions show it.
type commandDoc struct {
	name, operands, summary, details string // name is "deps lock" for a subcommand
	examples                         []string
	flags                            []flagDoc // besides the common ones
}

func (c commandDoc) synopsis() string {
	return strings.TrimSpace("ortbuild " + c.name + " " + c.operands)
}

type flagDoc struct {
	names                        []string // with their dashes
	placeholder, usage, category string
}

func (f flagDoc) spelling() string {
	return strings.TrimSpace(strings.Join(f.names, ", ") + " " + f.placeholder)
}

func describeFlags(flags []cli.Flag) []flagDoc {
	docs := make([]flagDoc, len(flags))
	for i, flag := range flags {
		usage := flag.(cli.DocGenerationFlag).GetUsage()
		docs[i] = flagDoc{usage: strings.ReplaceAll(usage, "`", ""), category: flag.(cli.CategorizableFlag).GetCategory()}
		if parts := strings.Split(usage, "`"); len(parts) > 2 {
			docs[i].placeholder = parts[1]
		}
		for _, name := range flag.Names() {
			docs[i].names = append(docs[i].names, strings.Repeat("-", min(len(name), 2))+name)
		}
	}
	return docs
}

// describeCommands lists the commands that can be run, subcommands in place of their groups.
func describeCommands(group string, commands []*cli.Command) (docs []commandDoc) {
	for _, command := range commands {
		if len(command.Subcommands) > 0 {
			docs = append(docs, describeCommands(command.Name+" ", command.Subcommands)...)
			continue
		}
		details, examples, _ := strings.Cut(command.Description, examplesHeading)
		doc := commandDoc{
			name: group + command.Name, operands: command.ArgsUsage, summary: command.Usage,
			details: strings.TrimSpace(details), flags: describeFlags(command.Flags),
		}
		for line := range strings.Lines(strings.TrimSpace(examples)) {
			doc.examples = append(doc.examples, strings.TrimSpace(line))
		}
		docs = append(docs, doc)
	}
	return docs
}

// byCategory calls show for each run of flags under one heading.
func byCategory(flags []flagDoc, show func(category string, flags []flagDoc)) {
	for len(flags) > 0 {
		end := slices.IndexFunc(flags, func(f flagDoc) bool { return f.category != flags[0].category })
		if end < 0 {
			end = len(flags)
		}
		show(flags[0].category, flags[:end])
		flags = flags[end:]
	}
}

// showHelp prints the page of a command or group, or with no topic the overview.
func (a *app) showHelp(topic []string) error {
	page := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	commands := describeCommands("", a.commands())
	if len(topic) == 0 {
		writeOverview(page, commands)
	}
	for _, command := range commands {
		if len(topic) > 0 && strings.HasPrefix(command.name+" ", strings.Join(topic, " ")+" ") {
			writeCommandHelp(page, command)
		}
	}
	if len(topic) > 0 {
		fmt.Fprintln(page, "`ortbuild --help` lists the flags that all commands take.")
	}
	return page.Flush()
}

const (
	tagline  = "build a CMake project, its dependencies included, without CMake"
	synopsis = "ortbuild [COMMAND] [FLAGS] [TARGET...]"
)

func writeOverview(page io.Writer, commands []commandDoc) {
	fmt.Fprintf(page, "ortbuild: %s\n\nUsage: %s\nWith no command it builds. Flags may stand anywhere.\n\nCommands:\n", tagline, synopsis)
	for _, command := range commands {
		fmt.Fprintf(page, "  %s\t%s\n", command.name, command.summary)
	}
	byCategory(describeFlags(commonFlags()), func(category string, flags []flagDoc) { writeFlagHelp(page, category, flags) })
	fmt.Fprint(page, "\nExample: ortbuild --preset token_api_only --cuda\n`ortbuild help COMMAND` shows a command's own flags, with examples, and `ortbuild --version` the version.\n")
}

func writeCommandHelp(page io.Writer, command commandDoc) {
	fmt.Fprintf(page, "Usage: %s\n%s\n", command.synopsis(), strings.TrimSpace(command.summary+". "+command.details))
	if len(command.flags) > 0 {
		writeFlagHelp(page, "Flags", command.flags)
	}
	fmt.Fprintf(page, "\nExamples:\n  %s\n\n", strings.Join(command.examples, "\n  "))
}

func writeFlagHelp(page io.Writer, heading string, flags []flagDoc) {
	fmt.Fprintf(page, "\n%s:\n", heading)
	for _, flag := range flags {
		fmt.Fprintf(page, "  %s\t%s\n", flag.spelling(), flag.usage)
	}
}
