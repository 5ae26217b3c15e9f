package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/distinct"
	"ortbuild/platforms"
)

func (a *app) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "Print the completion script for a shell", ArgsUsage: "bash|zsh|fish",
		Description: examples(`eval "$(ortbuild completion bash)"`, `eval "$(ortbuild completion zsh)"`, "ortbuild completion fish | source"),
		Action: func(c *cli.Context) error {
			shell := strings.ToLower(c.Args().First())
			render := map[string]func(io.Writer, []commandDoc){"bash": writeBash, "zsh": writeZsh, "fish": writeFish}[shell]
			if render == nil {
				return request.Unknown("shell", shell, []string{"bash", "zsh", "fish"})
			}
			return a.printDocs(render)
		},
	}
}

// subcommands returns the words that can start a command line and, for each, the subcommands that may follow it.
func subcommands(commands []commandDoc) (names []string, following map[string][]string) {
	following = map[string][]string{}
	for _, command := range commands {
		words := strings.Fields(command.name)
		names, following[words[0]] = append(names, words[0]), append(following[words[0]], words[1:]...)
	}
	following["completion"], following["help"] = []string{"bash", "zsh", "fish"}, distinct.Of(names)
	return append(distinct.InPlace(names), "help"), following
}

// ownFlags returns the flags that a command, or any of its subcommands, has besides the common ones.
func ownFlags(commands []commandDoc, name string) (flags []flagDoc) {
	for _, command := range commands {
		if strings.Fields(command.name)[0] == name {
			flags = append(flags, command.flags...)
		}
	}
	return distinct.InPlaceBy(flags, flagDoc.spelling)
}

func flagNames(flags []flagDoc) (names []string) {
	for _, flag := range flags {
		names = append(names, flag.names...)
	}
	return names
}

// choices returns the values of a flag that takes one of a few.
func (f flagDoc) choices() (values []string) {
	switch f.names[0] {
	case "--config":
		return request.BuildTypes()
	case "--platform":
		for _, target := range platforms.Targets() {
			values = append(values, target.Name)
		}
	}
	return values
}

// writeOffers writes the shell code, common to bash and zsh, that sets offers from
// the array earlier and the word previous. No offers means that a file is wanted.
func writeOffers(script io.Writer, commands []commandDoc) {
	names, following := subcommands(commands)
	common := describeFlags(commonFlags())
	all := slices.Clone(common)
	fmt.Fprintf(script, "\tlocal word offers='%s --version'\n\tfor word in \"${earlier[@]}\"; do\n\t\tcase $word in\n", strings.Join(names, " "))
	for _, name := range names {
		own := ownFlags(commands, name)
		all = append(all, own...)
		fmt.Fprintf(script, "\t\t%s) offers='%s'; break ;;\n", name, strings.Join(slices.Concat(following[name], flagNames(own)), " "))
	}
	fmt.Fprint(script, "\t\tesac\n\tdone\n\tcase $previous in\n")
	for _, flag := range common {
		if values := flag.choices(); values != nil {
			fmt.Fprintf(script, "\t%s) offers='%s' ;;\n", flag.names[0], strings.Join(values, " "))
		}
	}
	withValues := distinct.InPlace(flagNames(slices.DeleteFunc(all, func(f flagDoc) bool { return f.placeholder == "" })))
	fmt.Fprintf(script, "\t%s) offers= ;;\n\t*) offers=\"$offers %s --help\" ;;\n\tesac\n", strings.Join(withValues, "|"), strings.Join(flagNames(common), " "))
}

func writeBash(script io.Writer, commands []commandDoc) {
	fmt.Fprint(script, `_ortbuild() {
	local earlier=("${COMP_WORDS[@]:0:COMP_CWORD}") previous=${COMP_WORDS[COMP_CWORD-1]}
`)
	writeOffers(script, commands)
	fmt.Fprint(script, `	COMPREPLY=($(compgen -W "$offers" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _ortbuild ortbuild
`)
}

// writeZsh writes a script that works both as the file _ortbuild on fpath and through eval.
func writeZsh(script io.Writer, commands []commandDoc) {
	fmt.Fprint(script, `#compdef ortbuild
_ortbuild() {
	local earlier=("${(@)words[1,CURRENT-1]}") previous=${words[CURRENT-1]}
`)
	writeOffers(script, commands)
	fmt.Fprint(script, `	compadd -- ${=offers} || _files
}
if [[ ${funcstack[1]} == _ortbuild ]]; then
	_ortbuild "$@"
else
	(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
	compdef _ortbuild ortbuild
fi
`)
}

func writeFish(script io.Writer, commands []commandDoc) {
	offerFlags := func(condition string, flags []flagDoc) {
		for _, flag := range flags {
			spelling := strings.NewReplacer(" --", " -l ", " -", " -s ").Replace(" " + strings.Join(flag.names, " "))
			if values := flag.choices(); values != nil {
				spelling += " -x -a '" + strings.Join(values, " ") + "'"
			} else if flag.placeholder != "" {
				spelling += " -r"
			}
			fmt.Fprintf(script, "complete -c ortbuild%s%s -d '%s'\n", condition, spelling, strings.ReplaceAll(flag.usage, "'", `\'`))
		}
	}
	names, following := subcommands(commands)
	fmt.Fprintf(script, "complete -c ortbuild -n 'not __fish_seen_subcommand_from %s' -f -a '%[1]s'\n", strings.Join(names, " "))
	for _, name := range names {
		condition := " -n '__fish_seen_subcommand_from " + name + "'"
		if words := strings.Join(following[name], " "); words != "" {
			fmt.Fprintf(script, "complete -c ortbuild%s -n 'not __fish_seen_subcommand_from %s' -f -a '%[2]s'\n", condition, words)
		}
		offerFlags(condition, ownFlags(commands, name))
	}
	offerFlags("", describeFlags(commonFlags()))
}
