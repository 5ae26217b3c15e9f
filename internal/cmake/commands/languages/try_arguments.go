package languages

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
)

// attempt is one try_compile, or the building half of a try_run.
type attempt struct {
	*interp.Interp
	options interp.Parsed
	// binaryDir is given in the older signatures and for a whole project.
	binaryDir string
	// projectDir and target are for a whole project.
	projectDir, target string
	// files are sources on disk, and contents those that exist only for the attempt, in the order of names.
	files    []string
	contents map[string]string
	names    []string

	keepProduct bool
	run         *interp.TrialRun
}

const standardLanguages = "C CXX CUDA OBJC OBJCXX HIP"

func tryKeywords(running bool) interp.Keywords {
	keywords := interp.Keywords{
		Flags:  "NO_CACHE NO_LOG",
		Single: "PROJECT SOURCE_DIR BINARY_DIR TARGET LOG_DESCRIPTION OUTPUT_VARIABLE COPY_FILE COPY_FILE_ERROR LINKER_LANGUAGE SOURCES_TYPE",
		Multi:  "SOURCES CMAKE_FLAGS COMPILE_DEFINITIONS LINK_OPTIONS LINK_LIBRARIES",
	}
	for language := range strings.FieldsSeq(standardLanguages) {
		keywords.Single += " " + language + "_STANDARD " + language + "_STANDARD_REQUIRED " + language + "_EXTENSIONS"
	}
	if running {
		keywords.Single += " COMPILE_OUTPUT_VARIABLE RUN_OUTPUT_VARIABLE RUN_OUTPUT_STDOUT_VARIABLE RUN_OUTPUT_STDERR_VARIABLE WORKING_DIRECTORY"
		keywords.Multi += " ARGS"
	}
	return keywords
}

// parseAttempt reads the arguments that follow the result variables.
func parseAttempt(in *interp.Interp, args []string, running bool) (*attempt, error) {
	a := &attempt{Interp: in, contents: map[string]string{}}
	args, err := a.takeContents(args)
	if err != nil {
		return nil, err
	}
	a.options = tryKeywords(running).Parse(args)
	if a.options.Value("SOURCES_TYPE") == "CXX_MODULE" {
		return nil, in.Unsupported("SOURCES_TYPE CXX_MODULE")
	}
	if a.options.Has("COPY_FILE_ERROR") && !a.options.Has("COPY_FILE") {
		return nil, in.Errorf("COPY_FILE_ERROR needs COPY_FILE")
	}
	for keyword := range strings.FieldsSeq(tryKeywords(running).Single) {
		if a.options.Has(keyword) && len(a.options.Values(keyword)) == 0 {
			return nil, in.Errorf("%s needs a value", keyword).WithHint("quote a variable that may be empty")
		}
	}
	a.keepProduct = a.options.Has("COPY_FILE")
	sources, rest := a.options.Values("SOURCES"), a.options.Rest
	if len(rest) > 0 && rest[0] == args[0] {
		if !paths.IsAbs(rest[0]) {
			return nil, in.Errorf("the folder to build in must be an absolute path, not %q", rest[0])
		}
		a.binaryDir, rest = in.BinaryPath(rest[0]), rest[1:]
	}
	switch {
	case a.options.Has("PROJECT"):
		if a.options.Value("SOURCE_DIR") == "" {
			return nil, in.Errorf("PROJECT needs SOURCE_DIR")
		}
		a.projectDir, a.target = in.SourcePath(a.options.Value("SOURCE_DIR")), a.options.Value("TARGET")
		a.binaryDir = in.Project.BinaryDir + "/CMakeFiles/CMakeScratch/" + a.options.Value("PROJECT")
		if given := a.options.Value("BINARY_DIR"); paths.IsAbs(given) {
			a.binaryDir = in.BinaryPath(given)
		} else if a.options.Has("BINARY_DIR") {
			return nil, in.Errorf("BINARY_DIR must be an absolute path, not %q", given)
		}
	case len(sources)+len(a.names) > 0:
	case len(rest) == 0 || a.binaryDir == "":
		return nil, in.Errorf("there is no source file to try")
	case len(rest) > 1 && len(args) > 2 && args[2] == rest[1] && rest[1] != "" && !running:
		a.projectDir, a.target, rest = in.SourcePath(rest[0]), strings.Join(rest[2:min(3, len(rest))], ""), rest[min(3, len(rest)):]
	default:
		sources, rest = rest[:1], rest[1:]
	}
	rest = slices.DeleteFunc(slices.Clone(rest), func(arg string) bool { return arg == "" })
	if len(rest) > 0 {
		in.AuthorWarnf("these arguments are ignored: %s", strings.Join(rest, " "))
	}
	if a.projectDir != "" && len(a.options.Values("COMPILE_DEFINITIONS")) > 0 {
		return nil, in.Errorf("COMPILE_DEFINITIONS is for source files; give a project its values with CMAKE_FLAGS")
	}
	for _, source := range sources {
		file := in.SourcePath(source)
		if text, standard := in.StandardFile(file); standard {
			a.names, a.contents[path.Base(file)] = append(a.names, path.Base(file)), text
		} else {
			a.files = append(a.files, file)
		}
	}
	return a, nil
}

// takeContents removes the SOURCE_FROM_* triples, whose texts could be mistaken for keywords.
func (a *attempt) takeContents(args []string) ([]string, error) {
	var rest []string
	for i := 0; i < len(args); i++ {
		keyword := args[i]
		if keyword != "SOURCE_FROM_CONTENT" && keyword != "SOURCE_FROM_VAR" && keyword != "SOURCE_FROM_FILE" {
			rest = append(rest, keyword)
			continue
		}
		if i+2 >= len(args) {
			return nil, a.Errorf("%s needs a file name and one more argument", keyword)
		}
		name, text := args[i+1], args[i+2]
		if name == "" || strings.ContainsAny(name, `/\`) {
			return nil, a.Errorf("%s needs a file name without a folder, not %q", keyword, name)
		}
		switch keyword {
		case "SOURCE_FROM_VAR":
			text = a.Get(text)
		case "SOURCE_FROM_FILE":
			data, err := a.Host.ReadFile(a.SourcePath(text))
			if err != nil {
				return nil, err
			}
			text = string(data)
		}
		a.names, a.contents[name] = append(a.names, name), text
		// The stand-in ends the list of the keyword before it.
		rest, i = append(rest, "SOURCES"), i+2
	}
	return rest, nil
}
