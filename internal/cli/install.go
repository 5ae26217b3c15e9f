package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cli/ui"
	"ortbuild/orchestrator"
)

func (a *app) installCommand() *cli.Command {
	return &cli.Command{
		Name: "install", Usage: "Build, then install; honours DESTDIR",
		Description: examples("ortbuild install --prefix ~/.local", "DESTDIR=stage ortbuild install -B build --component runtime --strip"),
		Before:      noOperands,
		Flags: []cli.Flag{
			textFlag("", "prefix", "install below `DIR` instead of CMAKE_INSTALL_PREFIX"),
			textFlag("", "component", "install only the component `NAME`"),
			switchFlag("", "strip", "strip the installed binaries"),
		},
		Action: func(c *cli.Context) error {
			how := request.Install{Prefix: a.absolute(c.String("prefix")), Component: c.String("component"), Strip: c.Bool("strip")}
			return a.withConfiguration(c, func(session *orchestrator.Session, config request.Configuration) error {
				return a.inFolder(session, config, func(folder *orchestrator.Folder) error {
					if _, err := folder.Build(a.ctx); err != nil {
						return err
					}
					how.Config = folder.BuildType()
					return session.Install(a.ctx, folder.Dir(), how)
				})
			})
		},
	}
}

func (a *app) packageCommand() *cli.Command {
	known := orchestrator.PackageFormats()
	return &cli.Command{
		Name: "package", Usage: "Build, then pack what install would install",
		Description: examples("ortbuild package", "ortbuild package --config Release --format tgz,zip,nuget"),
		Before:      noOperands,
		Flags:       []cli.Flag{textFlag("", "format", "a `LIST` of "+strings.Join(known, ", ")+"; default: the project's CPACK_GENERATOR")},
		Action: func(c *cli.Context) error {
			formats, err := parseFormats(c.String("format"))
			if err != nil {
				return err
			}
			return a.withFolder(c, func(folder *orchestrator.Folder) error {
				if _, err := folder.Build(a.ctx); err != nil {
					return err
				}
				return a.pack(folder, request.Package{Formats: formats})
			})
		},
	}
}

func (a *app) pack(folder *orchestrator.Folder, how request.Package) error {
	files, err := folder.Package(a.ctx, how)
	for _, file := range files {
		fmt.Fprintf(a.stdout, "Packaged %s\n", ui.Relative(a.workDir, file))
	}
	return err
}

// runCMakeInstall is cmake --install.
func (a *app) runCMakeInstall(args []string) error {
	var how request.Install
	var dir string
	var jobs int
	words := &wordReader{rest: args}
	for words.more() {
		switch {
		case words.option("--prefix"):
			how.Prefix = a.absolute(words.value)
		case words.option("--component"):
			how.Component = words.value
		case words.option("--config"):
			how.Config = words.value
		case words.option("--default-directory-permissions"):
			how.DirectoryPermissions, words.err = parsePermissions(words.value)
		case words.flag("--strip"):
			how.Strip = true
		case words.flag("--verbose", "-v"), words.jobs(&jobs):
		case strings.HasPrefix(words.rest[0], "-"):
			return request.Usagef("cmake --install does not know %s", words.rest[0])
		default:
			dir = a.absolute(words.next())
		}
	}
	if words.err != nil {
		return words.err
	}
	if dir == "" {
		return request.Usagef("cmake --install needs a build folder")
	}
	return a.withPlainSession(nil, func(session *orchestrator.Session) error { return session.Install(a.ctx, dir, how) })
}

// parsePermissions reads u=rwx,g=rx,o=rx.
func parsePermissions(text string) ([]string, error) {
	var permissions []string
	for clause := range strings.SplitSeq(text, ",") {
		letter, rights, _ := strings.Cut(clause, "=")
		who := map[string]string{"u": "OWNER", "g": "GROUP", "o": "WORLD"}[letter]
		if who == "" || strings.Trim(rights, "rwx") != "" {
			return nil, request.Usagef("permissions have the form u=rwx,g=rx,o=rx, not %s", text)
		}
		for _, right := range rights {
			permissions = append(permissions, who+map[rune]string{'r': "_READ", 'w': "_WRITE", 'x': "_EXECUTE"}[right])
		}
	}
	return permissions, nil
}
