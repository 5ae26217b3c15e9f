package java

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// jar is one add_jar. One command makes it from an emptied folder, so that no class of a removed source survives.
type jar struct {
	*kit.Script
	args          interp.Parsed
	target        string
	work, classes string // folders
	file          string

	sources, classPath, depends []string
	steps                       []string // COMMAND and its words, for each step
}

func addJar(s *kit.Script, args []string) {
	j := &jar{Script: s, target: args[0], work: s.BinaryPath("CMakeFiles/" + args[0] + ".dir")}
	j.args = interp.Keywords{
		Single: "ENTRY_POINT VERSION MANIFEST OUTPUT_NAME OUTPUT_DIR",
		Multi:  "SOURCES RESOURCES INCLUDE_JARS GENERATE_NATIVE_HEADERS",
	}.Parse(kit.Expand(args[1:]))
	if !s.Truthy("Java_JAVAC_EXECUTABLE") || !s.Truthy("Java_JAR_EXECUTABLE") {
		s.Fail(s.Errorf("add_jar needs javac and jar").WithHint("call find_package(Java REQUIRED) first"))
	}
	j.classes = j.work + "/classes"
	folder := s.BinaryPath(j.setting("OUTPUT_DIR", "TARGET_OUTPUT_DIR"))
	stem, version := path.Join(folder, cmp.Or(j.setting("OUTPUT_NAME", "TARGET_OUTPUT_NAME"), j.target)), j.setting("VERSION", "TARGET_VERSION")
	files := []string{stem + ".jar"}
	if version != "" {
		files = []string{stem + "-" + version + ".jar", stem + ".jar"}
	}
	j.file = files[0]
	j.classPath = kit.Words(s.List("CMAKE_JAVA_INCLUDE_PATH"), s.SourcePath("."), s.BinaryPath("."))

	j.tool("rm", "-rf", j.classes)
	j.tool("make_directory", j.classes, folder)
	j.sortInputs()
	j.compile()
	j.archive()
	for _, link := range files[1:] {
		j.link(link)
	}
	s.Run("add_custom_command", "OUTPUT", j.file, "BYPRODUCTS", files[1:], j.steps, "DEPENDS", j.depends, "VERBATIM",
		"WORKING_DIRECTORY", s.SourcePath("."), "COMMENT", "Building "+path.Base(j.file))
	s.Run("add_custom_target", j.target, "ALL", "DEPENDS", j.file)
	s.SetProperties(j.target, "JAR_FILE", j.file, "INSTALL_FILES", value.Join(files), "CLASSDIR", j.classes)
	if s.Truthy("CMAKE_JNI_TARGET") {
		s.SetProperties(j.target, "JNI_SYMLINK", value.Join(files[1:]))
	}
	j.declareHeaders()
}

// setting returns a keyword's value or that of the CMAKE_JAVA_ variable that preceded the keyword.
func (j *jar) setting(keyword, variable string) string {
	return cmp.Or(j.args.Value(keyword), j.Get("CMAKE_JAVA_"+variable))
}

func (j *jar) step(words ...any) { j.steps = kit.Words(j.steps, "COMMAND", kit.Words(words...)) }

func (j *jar) tool(words ...any) { j.step(j.Get("CMAKE_COMMAND"), "-E", kit.Words(words...)) }

func (j *jar) link(name string) {
	if j.Truthy("CMAKE_HOST_UNIX") {
		j.tool("create_symlink", path.Base(j.file), name)
	} else {
		j.tool("copy", j.file, name)
	}
}

// input makes a file's path absolute: one that a command generates lies in the binary folder.
func (j *jar) input(file string) string {
	if generated := j.BinaryPath(file); !j.Exists(j.SourcePath(file)) && j.Dir().Sources[generated] != nil {
		return generated
	}
	return j.SourcePath(file)
}

func (j *jar) addResource(file, place string) {
	file, place = j.input(file), path.Join(j.classes, place)
	j.tool("make_directory", path.Dir(place))
	j.tool("copy", file, place)
	j.depends = append(j.depends, file)
}

func (j *jar) use(name string) {
	file := j.SourcePath(name)
	if target := j.Dir().FindTarget(name); target != nil {
		file = target.Props.Get("JAR_FILE")
		if file == "" {
			j.Failf("the target %s is no jar", name)
		}
		j.depends = append(j.depends, name)
	}
	j.classPath, j.depends = append(j.classPath, file), append(j.depends, file)
}

func (j *jar) sortInputs() {
	for _, file := range slices.Concat(j.args.Rest, j.args.Values("SOURCES")) {
		switch extension := path.Ext(file); {
		case strings.HasPrefix(file, "@"):
			j.sources, j.depends = append(j.sources, "@"+j.input(file[1:])), append(j.depends, j.input(file[1:]))
		case extension == ".java":
			j.sources, j.depends = append(j.sources, j.input(file)), append(j.depends, j.input(file))
		case slices.Contains([]string{".jar", ".war", ".ear", ".sar"}, extension): // ignored, as the manual says
		case extension == "" && j.HasTarget(file):
			j.use(file)
		default:
			j.addResource(file, file)
		}
	}
	resources := interp.Keywords{Multi: "NAMESPACE"}.Parse(j.args.Values("RESOURCES"))
	if len(resources.Rest) > 0 {
		j.Failf("RESOURCES must start with NAMESPACE")
	}
	for _, group := range resources.Groups("NAMESPACE") {
		for _, file := range group[min(1, len(group)):] {
			j.addResource(file, path.Join(group[0], path.Base(file)))
		}
	}
	for _, name := range j.args.Values("INCLUDE_JARS") {
		j.use(name)
	}
}

// headerSettings returns the target that GENERATE_NATIVE_HEADERS names, where the headers go, and where they are installed.
func (j *jar) headerSettings() (target, folder, installed string) {
	parsed := interp.Keywords{Single: "DESTINATION BUILD INSTALL"}.Parse(j.args.Values("GENERATE_NATIVE_HEADERS"))
	if len(parsed.Rest) == 0 {
		return "", "", ""
	}
	return parsed.Rest[0], j.BinaryPath(cmp.Or(parsed.Value("DESTINATION"), parsed.Value("BUILD"), j.work+"/native_headers")), parsed.Value("INSTALL")
}

func (j *jar) compile() {
	if len(j.sources) == 0 {
		return
	}
	var list strings.Builder
	var lists []string
	for _, source := range j.sources {
		if strings.HasPrefix(source, "@") {
			lists = append(lists, source)
		} else {
			list.WriteString(`"` + source + "\"\n")
		}
	}
	// A list in a file, because a large project's would not fit on a command line.
	j.Write(j.work+"/java_sources", list.String())
	j.depends = append(j.depends, j.work+"/java_sources")
	var headers []string
	if _, folder, _ := j.headerSettings(); folder != "" {
		headers = []string{"-h", folder}
		j.Run("file", "MAKE_DIRECTORY", folder)
	}
	j.step(j.Get("Java_JAVAC_EXECUTABLE"), j.List("CMAKE_JAVA_COMPILE_FLAGS"), "-classpath", classPath(j.classPath),
		"-d", j.classes, headers, "@"+j.work+"/java_sources", lists)
}

// classPath joins entries into one argument of a custom command.
func classPath(entries []string) string {
	return strings.Join(entries, strings.ReplaceAll(string(os.PathListSeparator), ";", "$<SEMICOLON>"))
}

func (j *jar) archive() {
	mode, operands := "-cf", []string{j.file}
	if entry := j.setting("ENTRY_POINT", "JAR_ENTRY_POINT"); entry != "" {
		mode, operands = mode+"e", append(operands, entry)
	}
	if manifest := j.args.Value("MANIFEST"); manifest != "" {
		mode, operands, j.depends = mode+"m", append(operands, j.input(manifest)), append(j.depends, j.input(manifest))
	}
	packages := j.List("CMAKE_JAR_CLASSES_PREFIX")
	if len(packages) == 0 {
		packages = []string{"."}
	}
	for _, folder := range packages {
		operands = append(operands, "-C", j.classes, folder)
	}
	j.step(j.Get("Java_JAR_EXECUTABLE"), mode, operands)
}

func (j *jar) declareHeaders() {
	target, folder, installed := j.headerSettings()
	if target == "" {
		return
	}
	includes := []string{folder}
	if installed != "" {
		includes = []string{"$<BUILD_INTERFACE:" + folder + ">", "$<INSTALL_INTERFACE:" + installed + ">"}
	}
	j.Run("add_library", target, "INTERFACE")
	j.Run("target_include_directories", target, "INTERFACE", includes, j.List("JNI_INCLUDE_DIRS"))
	j.SetProperties(target, "NATIVE_HEADERS_DIRECTORY", folder)
	j.Run("add_dependencies", target, j.target)
}
