package preflight

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// SplitPath names a path with a space that one of an action's commands gets as several arguments, or returns nil.
func SplitPath(a *action.Action) error {
	for _, command := range a.Commands {
		args := command.Args
		if len(args) == 3 && path.Base(args[0]) == "sh" && args[1] == "-c" {
			args = shell.POSIX.Words(args[2])
		}
		for i := range args {
			if whole := rejoinPath(args[i], args[i+1:]); whole != "" {
				return fmt.Errorf("hint: the path %q is split at a space, after the argument %s; quote it in the project's flags, or use folders without spaces", whole, args[i])
			}
		}
	}
	return nil
}

// rejoinPath returns the file or folder that exists if the path at the end of word goes on in the words after it.
func rejoinPath(word string, rest []string) string {
	const mostSpaces = 8
	start := strings.IndexByte(word, '/')
	if start < 0 {
		return ""
	}
	whole := word[start:]
	if start >= 2 && word[start-1] == ':' { // a drive
		whole = word[start-2:]
	}
	for _, next := range rest[:min(len(rest), mostSpaces)] {
		name, _, isLast := strings.Cut(next, "/")
		whole += " " + name
		if _, err := os.Lstat(whole); err == nil {
			return whole
		}
		if isLast {
			break
		}
	}
	return ""
}

// MisspeltBuildType warns of a --config that is nearly a standard one, and that the project has no flags for.
func MisspeltBuildType(project *model.Project, name string) []*diag.Diagnostic {
	near := diag.Nearest(name, request.BuildTypes())
	top := project.Top()
	hasFlags := func(language string) bool { return top.Get("CMAKE_"+language+"_FLAGS_"+strings.ToUpper(name)) != "" }
	if name == "" || near == "" || near == name || slices.ContainsFunc(project.Languages, hasFlags) ||
		slices.Contains(value.Split(top.Get("CMAKE_CONFIGURATION_TYPES")), name) {
		return nil
	}
	return []*diag.Diagnostic{diag.Warningf(nil, "the project has no flags for --config %s", name).WithHint("did you mean %s?", near)}
}

// OldGradle warns of a Gradle that the build runs and that is older than the first to run on the JDK at hand.
// A project's wrapper is passed over: asking it would download a Gradle.
func OldGradle(graph *action.Graph, world interp.Searcher) (warnings []*diag.Diagnostic) {
	asked := map[string]bool{}
	for _, a := range graph.Actions {
		for _, command := range a.Commands {
			program := programOf(command.Args)
			if strings.TrimSuffix(path.Base(program), ".bat") != "gradle" || asked[program] {
				continue
			}
			asked[program] = true
			said := world.Output(program, "--version")
			version, java := firstGroup(`(?m)^Gradle ([0-9.]+)`, said), firstGroup(`JVM: +([0-9]+)`, said)
			if javac, err := toolchain.FindJavaCompiler(world); java == "" && err == nil {
				java = firstGroup(`javac ([0-9]+)`, world.Output(javac, "-version"))
			}
			if needed := firstGradleFor(java); version != "" && value.CompareVersions(version, needed) < 0 {
				warnings = append(warnings, diag.Warningf(a.Origin.AsOrigin(), "Gradle %s (%s) is too old for Java %s, which needs Gradle %s", version, program, java, needed).
					WithHint("put a newer gradle first on PATH, or name an older JDK in JAVA_HOME"))
			}
		}
	}
	return warnings
}

func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// firstGradleFor returns the first Gradle that runs on a major version of Java.
func firstGradleFor(java string) string {
	const oldestListed = 9
	firsts := strings.Fields("4.3 4.7 5.0 5.4 6.0 6.3 6.7 7.0 7.3 7.5 7.6 8.3 8.5 8.8 8.10 8.14 9.1")
	major, _ := strconv.Atoi(java)
	if major < oldestListed {
		return "0"
	}
	return firsts[min(major-oldestListed, len(firsts)-1)]
}
