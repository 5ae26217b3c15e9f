package finders

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// protobufVariables are the endings that exist after both Protobuf_ and the older PROTOBUF_.
const protobufVariables = "INCLUDE_DIR INCLUDE_DIRS LIBRARY LIBRARIES LIBRARY_DEBUG PROTOC_EXECUTABLE PROTOC_LIBRARY PROTOC_LIBRARIES " +
	"PROTOC_LIBRARY_DEBUG LITE_LIBRARY LITE_LIBRARIES LITE_LIBRARY_DEBUG IMPORT_DIRS"

func copyVariables(s *kit.Script, from, to, endings string, overwrite bool) {
	for ending := range strings.FieldsSeq(endings) {
		if s.Defined(from+ending) && (overwrite || !s.Defined(to+ending)) {
			s.Set(to+ending, s.Get(from+ending))
		}
	}
}

func findProtobuf(s *kit.Script) {
	copyVariables(s, "PROTOBUF_", "Protobuf_", protobufVariables, false)
	if !s.Defined("PROTOBUF_GENERATE_CPP_APPEND_PATH") {
		s.SetBool("PROTOBUF_GENERATE_CPP_APPEND_PATH", true)
	}
	threads := ""
	if s.Truthy("UNIX") && probeLanguage(s) != "" && s.FindDependency("Protobuf", "Threads") {
		threads = "Threads::Threads"
	}
	include := s.FindPath("Protobuf_INCLUDE_DIR", "google/protobuf/service.h")
	for _, part := range [][2]string{{"Protobuf", "protobuf"}, {"Protobuf_LITE", "protobuf-lite"}, {"Protobuf_PROTOC", "protoc"}} {
		base, file := part[0], part[1]
		if !s.Truthy(base + "_LIBRARY") {
			if s.Truthy(base + "_LIBRARIES") { // the project has its own
				continue
			}
			preferringStatic(s, s.Truthy("Protobuf_USE_STATIC_LIBS"), func() {
				s.FindLibrary(base+"_LIBRARY_RELEASE", file+" lib"+file, "NAMES_PER_DIR")
				s.FindLibrary(base+"_LIBRARY_DEBUG", file+"d lib"+file+"d "+file, "NAMES_PER_DIR")
			})
			s.SelectConfigurations(base)
		}
		s.Set(base+"_LIBRARIES", s.Get(base+"_LIBRARY"))
		if !s.Truthy(base+"_LIBRARY") || include == "" {
			continue
		}
		s.SetList(base+"_LIBRARIES", s.Get(base+"_LIBRARY"), s.Get("CMAKE_THREAD_LIBS_INIT"))
		target := kit.Imported{Name: "protobuf::lib" + file, Variable: base + "_LIBRARY", Includes: include, Links: threads}
		if file != "protobuf-lite" {
			target.Features = "cxx_std_11"
		}
		s.Import(target)
	}
	s.ImportProgram("protobuf::protoc", s.FindProgram("Protobuf_PROTOC_EXECUTABLE", "protoc"))
	if packed, err := strconv.Atoi(headerVersion(s, include, "google/protobuf/stubs/common.h", "GOOGLE_PROTOBUF_VERSION")); err == nil {
		s.Set("Protobuf_LIB_VERSION", strconv.Itoa(packed))
		s.Set("Protobuf_VERSION", fmt.Sprintf("%d.%d.%d", packed/1000000, packed/1000%1000, packed%1000))
	}
	if s.Conclude(kit.Verdict{Name: "Protobuf", Required: []string{"Protobuf_LIBRARIES", "Protobuf_INCLUDE_DIR"}, Version: s.Get("Protobuf_VERSION")}) {
		s.Set("Protobuf_INCLUDE_DIRS", include)
	}
	copyVariables(s, "Protobuf_", "PROTOBUF_", protobufVariables, true)
	s.Function("protobuf_generate", 1, protobufGenerate)
	s.Function("protobuf_generate_cpp", 3, protobufGenerateCpp)
	s.Function("protobuf_generate_python", 2, func(s *kit.Script, args []string) {
		protobufGenerate(s, kit.Words(legacyProtocOptions(s), "LANGUAGE", "python", "OUT_VAR", args[0], "PROTOS", args[1:]))
	})
}

func legacyProtocOptions(s *kit.Script) []string {
	options := kit.Words("IMPORT_DIRS", s.List("Protobuf_IMPORT_DIRS"), s.List("PROTOBUF_IMPORT_DIRS"))
	if s.Truthy("PROTOBUF_GENERATE_CPP_APPEND_PATH") {
		options = append(options, "APPEND_PATH")
	}
	return options
}

func protobufGenerateCpp(s *kit.Script, args []string) {
	parsed := interp.Keywords{Single: "EXPORT_MACRO DESCRIPTORS"}.Parse(kit.Expand(args[2:]))
	options := kit.Words(legacyProtocOptions(s), "EXPORT_MACRO", parsed.Value("EXPORT_MACRO"), "OUT_VAR", args[0], "PROTOS", parsed.Rest)
	if parsed.Has("DESCRIPTORS") {
		options = append(options, "DESCRIPTORS")
	}
	protobufGenerate(s, options)
	files := s.List(args[0])
	for variable, extension := range map[string]string{args[0]: ".cc", args[1]: ".h", parsed.Value("DESCRIPTORS"): ".desc"} {
		if variable != "" {
			s.SetList(variable, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Ext(file) != extension }))
		}
	}
}

func protobufGenerate(s *kit.Script, args []string) {
	parsed := s.Parse("protobuf_generate", interp.Keywords{
		Flags:  "APPEND_PATH DESCRIPTORS",
		Single: "LANGUAGE OUT_VAR EXPORT_MACRO PROTOC_OUT_DIR PLUGIN PLUGIN_OPTIONS TARGET PROTOC_EXE",
		Multi:  "PROTOS IMPORT_DIRS GENERATE_EXTENSIONS PROTOC_OPTIONS DEPENDENCIES",
	}, args)
	language, protos := strings.ToLower(cmp.Or(parsed.Value("LANGUAGE"), "cpp")), parsed.Values("PROTOS")
	if target := s.Dir().FindTarget(parsed.Value("TARGET")); target != nil {
		sources := value.Split(target.Props.Get("SOURCES"))
		protos = append(protos, slices.DeleteFunc(sources, func(file string) bool { return path.Ext(file) != ".proto" })...)
	}
	extensions := parsed.Values("GENERATE_EXTENSIONS")
	if len(extensions) == 0 {
		extensions = map[string][]string{"cpp": {".pb.h", ".pb.cc"}, "python": {"_pb2.py"}}[language]
	}
	switch {
	case len(protos) == 0:
		s.Failf("protobuf_generate was given no .proto file")
	case len(extensions) == 0:
		s.Failf("protobuf_generate needs GENERATE_EXTENSIONS for the language %s", language)
	}
	outDir, protoc := s.BinaryPath(parsed.Value("PROTOC_OUT_DIR")), cmp.Or(parsed.Value("PROTOC_EXE"), "protobuf::protoc")
	settings := parsed.Values("PLUGIN_OPTIONS")
	if macro := parsed.Value("EXPORT_MACRO"); macro != "" && language == "cpp" {
		settings = slices.Insert(settings, 0, "dllexport_decl="+macro)
	}
	flags := kit.Words(parsed.Values("PROTOC_OPTIONS"), "--"+language+"_out", strings.Join(settings, ",")+":"+outDir,
		kit.Each("--plugin=", parsed.Values("PLUGIN")))
	folders := protocSearchPath(s, parsed, protos)
	var generated []string
	for _, proto := range protos {
		proto = s.SourcePath(proto)
		name := strings.TrimSuffix(path.Base(proto), path.Ext(proto))
		stem := path.Join(outDir, name)
		// protoc names what it writes by the file's path from the first folder that holds it.
		if at := slices.IndexFunc(folders, func(folder string) bool { return paths.Within(proto, folder) }); at >= 0 && !parsed.Has("APPEND_PATH") {
			stem = path.Join(outDir, kit.Relative(folders[at], path.Dir(proto)), name)
		}
		outputs, own := kit.Each(stem, extensions), []string(nil)
		if parsed.Has("DESCRIPTORS") && language == "cpp" {
			descriptors := s.BinaryPath(name + ".desc")
			outputs, own = append(outputs, descriptors), []string{"--descriptor_set_out=" + descriptors}
		}
		s.Run("add_custom_command", "OUTPUT", outputs, "COMMAND", protoc, flags, own, kit.Expand(kit.Each("-I;", folders)), proto, "VERBATIM",
			"DEPENDS", proto, protoc, parsed.Values("DEPENDENCIES"), "COMMENT", "Running protoc on "+path.Base(proto))
		generated = append(generated, outputs...)
	}
	if parsed.Has("OUT_VAR") {
		s.SetList(parsed.Value("OUT_VAR"), generated)
	}
	if parsed.Has("TARGET") {
		s.Run("target_sources", parsed.Value("TARGET"), "PRIVATE", generated)
	}
}

func protocSearchPath(s *kit.Script, parsed interp.Parsed, protos []string) []string {
	var folders []string
	if parsed.Has("APPEND_PATH") {
		for _, proto := range protos {
			folders = append(folders, path.Dir(s.SourcePath(proto)))
		}
	}
	for _, folder := range parsed.Values("IMPORT_DIRS") {
		folders = append(folders, s.SourcePath(folder))
	}
	if parsed.Has("APPEND_PATH") {
		return distinct.Of(folders)
	}
	return append(distinct.Of(folders), s.SourcePath("."))
}
