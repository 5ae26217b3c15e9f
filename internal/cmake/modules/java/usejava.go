package java

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

func useJava(s *kit.Script) {
	s.Function("add_jar", 1, addJar)
	s.Function("install_jar", 2, func(s *kit.Script, args []string) { installProperty(s, "INSTALL_FILES", args) })
	s.Function("install_jni_symlink", 2, func(s *kit.Script, args []string) { installProperty(s, "JNI_SYMLINK", args) })
	s.Function("find_jar", 2, findJar)
	s.Function("create_javadoc", 2, createJavadoc)
	s.Function("create_javah", 2, createJavah)
	s.Function("export_jars", 2, exportJars)
	s.Function("install_jar_exports", 2, installJarExports)
}

// jarProperty returns a property that add_jar gave a target.
func jarProperty(s *kit.Script, name, property string) string {
	if target := s.Dir().FindTarget(name); target != nil && target.Props.Has(property) {
		return target.Props.Get(property)
	}
	s.Failf("%s is no target with the property %s", name, property)
	return ""
}

func component(parsed interp.Parsed) []string {
	if !parsed.Has("COMPONENT") {
		return nil
	}
	return []string{"COMPONENT", parsed.Value("COMPONENT")}
}

func installProperty(s *kit.Script, property string, args []string) {
	parsed := interp.Keywords{Single: "DESTINATION COMPONENT"}.Parse(args[1:])
	destination := cmp.Or(append(parsed.Values("DESTINATION"), parsed.Rest...)...)
	s.Run("install", "FILES", value.Split(jarProperty(s, args[0], property)), "DESTINATION", destination, component(parsed))
	s.SetProperties(args[0], "INSTALL_DESTINATION", destination)
}

func findJar(s *kit.Script, args []string) {
	parsed := interp.Keywords{Single: "DOC", Multi: "NAMES PATHS VERSIONS"}.Parse(kit.Expand(args[1:]))
	var files []string
	for _, name := range append(parsed.Rest, parsed.Values("NAMES")...) {
		for _, version := range parsed.Values("VERSIONS") {
			files = append(files, name+"-"+version+".jar")
		}
		files = append(files, name+".jar")
	}
	s.Run("find_file", args[0], "NAMES", files, "PATHS", "/usr/share/java", "/usr/local/share/java", s.List("Java_JAR_PATHS"),
		parsed.Values("PATHS"), "DOC", cmp.Or(parsed.Value("DOC"), "Path to a jar."), "NO_DEFAULT_PATH")
}

func createJavadoc(s *kit.Script, args []string) {
	parsed := s.Parse("create_javadoc", interp.Keywords{
		Single: "INSTALLPATH DOCTITLE WINDOWTITLE AUTHOR USE VERSION", Multi: "PACKAGES FILES SOURCEPATH CLASSPATH OVERVIEW",
	}, args[1:])
	folder := s.BinaryPath("javadoc/" + args[0])
	options := []string{"-d", folder}
	for _, keyword := range []string{"SOURCEPATH", "CLASSPATH", "OVERVIEW", "DOCTITLE", "WINDOWTITLE"} {
		if values := parsed.Values(keyword); len(values) > 0 {
			options = append(options, "-"+strings.ToLower(keyword), classPath(values))
		}
	}
	for _, keyword := range []string{"AUTHOR", "USE", "VERSION"} {
		if !value.IsOff(parsed.Value(keyword)) {
			options = append(options, "-"+strings.ToLower(keyword))
		}
	}
	s.Run("add_custom_target", args[0]+"_javadoc", "ALL", "VERBATIM", "WORKING_DIRECTORY", s.SourcePath("."),
		"COMMAND", s.Get("Java_JAVADOC_EXECUTABLE"), options, parsed.Values("FILES"), parsed.Values("PACKAGES"))
	s.Run("install", "DIRECTORY", folder, "DESTINATION", cmp.Or(parsed.Value("INSTALLPATH"), s.Get("CMAKE_INSTALL_PREFIX")+"/share/javadoc"))
}

func createJavah(s *kit.Script, args []string) {
	parsed := s.Parse("create_javah",
		interp.Keywords{Single: "TARGET GENERATED_FILES OUTPUT_NAME OUTPUT_DIR", Multi: "CLASSES CLASSPATH DEPENDS"}, args)
	if !s.Truthy("Java_JAVAH_EXECUTABLE") {
		s.Fail(s.Errorf("create_javah needs javah, which JDK 10 removed").WithHint("use add_jar(GENERATE_NATIVE_HEADERS) instead"))
	}
	entries := []string{s.BinaryPath(".")}
	depends := parsed.Values("DEPENDS")
	for _, entry := range parsed.Values("CLASSPATH") {
		if s.HasTarget(entry) {
			depends, entry = append(depends, entry), jarProperty(s, entry, "JAR_FILE")
		}
		entries = append(entries, entry)
	}
	folder := s.BinaryPath(parsed.Value("OUTPUT_DIR"))
	where := []string{"-d", folder}
	var outputs []string
	for _, class := range parsed.Values("CLASSES") {
		outputs = append(outputs, path.Join(folder, strings.ReplaceAll(class, ".", "_")+".h"))
	}
	if parsed.Has("OUTPUT_NAME") {
		outputs = []string{s.BinaryPath(parsed.Value("OUTPUT_NAME"))}
		where = []string{"-o", outputs[0]}
	}
	s.Run("add_custom_command", "OUTPUT", outputs, "DEPENDS", depends, "VERBATIM", "WORKING_DIRECTORY", s.SourcePath("."),
		"COMMAND", s.Get("Java_JAVAH_EXECUTABLE"), where, "-jni", "-classpath", classPath(entries), parsed.Values("CLASSES"))
	if parsed.Has("TARGET") {
		s.Run("add_custom_target", parsed.Value("TARGET"), "ALL", "DEPENDS", outputs)
	}
	if parsed.Has("GENERATED_FILES") {
		s.SetList(parsed.Value("GENERATED_FILES"), outputs)
	}
}

// jarImports returns CMake code that imports jars from where locate says they are.
func jarImports(parsed interp.Parsed, locate func(target string) string) string {
	const code = `if(NOT TARGET %[1]s)
  add_library(%[1]s IMPORTED STATIC)
  set_target_properties(%[1]s PROPERTIES IMPORTED_LOCATION "%[2]s" JAR_FILE "%[2]s")
endif()
`
	var text strings.Builder
	for _, target := range parsed.Values("TARGETS") {
		fmt.Fprintf(&text, code, parsed.Value("NAMESPACE")+target, locate(target))
	}
	return text.String()
}

func exportJars(s *kit.Script, args []string) {
	parsed := s.Parse("export_jars", interp.Keywords{Single: "FILE NAMESPACE", Multi: "TARGETS"}, args)
	s.Write(s.BinaryPath(parsed.Value("FILE")), jarImports(parsed, func(target string) string { return jarProperty(s, target, "JAR_FILE") }))
}

func installJarExports(s *kit.Script, args []string) {
	parsed := s.Parse("install_jar_exports", interp.Keywords{Single: "FILE NAMESPACE DESTINATION COMPONENT", Multi: "TARGETS"}, args)
	installed := func(folder string) string {
		if paths.IsAbs(folder) {
			return folder
		}
		return path.Join(s.Get("CMAKE_INSTALL_PREFIX"), folder)
	}
	file := s.BinaryPath("CMakeFiles/JavaExports/" + parsed.Value("FILE"))
	s.Write(file, jarImports(parsed, func(target string) string {
		way := kit.Relative(installed(parsed.Value("DESTINATION")), installed(jarProperty(s, target, "INSTALL_DESTINATION")))
		return "${CMAKE_CURRENT_LIST_DIR}/" + path.Join(way, path.Base(jarProperty(s, target, "JAR_FILE")))
	}))
	s.Run("install", "FILES", file, "DESTINATION", parsed.Value("DESTINATION"), component(parsed))
}
