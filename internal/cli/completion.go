package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/request"
)

func (a *app) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "Print the completion script for a shell", ArgsUsage: "bash|zsh|fish",
		Description: examples(`eval "$(ortbuild completion bash)"`, "ortbuild completion fish | source"),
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

// completions returns the commands and, for each, the words that may follow it.
func completions(commands []commandDoc) (names []string, following map[string][]string) {
	following = map[string][]string{}
	for _, command := range commands {
		words := strings.Fields(command.name)
		if !slices.Contains(names, words[0]) {
			names = append(names, words[0])
		}
		following[words[0]] = slices.Concat(following[words[0]], words[1:], flagNames(command.flags))
	}
	return names, following
}

func flagNames(flags []flagDoc) (names []string) {
	for _, flag := range flags {
		names = append(names, flag.names...)
	}
	return names
}

func writeBash(script io.Writer, commands []commandDoc) {
	names, following := completions(commands)
	fmt.Fprintf(script, "_ortbuild() {\n\tlocal word words='%s'\n\tfor word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n\t\tcase $word in\n", strings.Join(names, " "))
	for _, name := range names {
		fmt.Fprintf(script, "\t\t%s) words='%s'; break ;;\n", name, strings.Join(following[name], " "))
	}
	fmt.Fprintf(script, `		esac
	done
	case ${COMP_WORDS[COMP_CWORD-1]} in
	--config) words='Debug Release RelWithDebInfo MinSizeRel' ;;
	%s) return ;;
	*) words="$words %s" ;;
	esac
	COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _ortbuild ortbuild
`, strings.Join(flagNames(slices.DeleteFunc(describeFlags(commonFlags()), func(f flagDoc) bool { return f.placeholder == "" })), "|"),
		strings.Join(flagNames(describeFlags(commonFlags())), " "))
}

func writeZsh(script io.Writer, commands []commandDoc) {
	fmt.Fprint(script, "autoload -U +X bashcompinit && bashcompinit\n")
	writeBash(script, commands)
}

func writeFish(script io.Writer, commands []commandDoc) {
	names, following := completions(commands)
	fmt.Fprintf(script, "complete -c ortbuild -n __fish_use_subcommand -a '%s'\n", strings.Join(names, " "))
	for _, name := range names {
		fmt.Fprintf(script, "complete -c ortbuild -n '__fish_seen_subcommand_from %s' -a '%s'\n", name, strings.Join(following[name], " "))
	}
	for _, flag := range describeFlags(commonFlags()) {
		spelling := strings.NewReplacer(" --", " -l ", " -", " -s ").Replace(" " + strings.Join(flag.names, " "))
		if flag.placeholder != "" {
			spelling += " -r"
		}
		fmt.Fprintf(script, "complete -c ortbuild%s -d '%s'\n", spelling, strings.ReplaceAll(flag.usage, "'", `\'`))
	}
}
