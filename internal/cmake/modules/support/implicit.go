package support

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// These modules read what a compiler prints under -v. CMake does not document
// them, but the Find modules that projects copied from it call them.

func implicitLinkModule(s *kit.Script) {
	s.Function("cmake_parse_implicit_link_info", 6, func(s *kit.Script, args []string) {
		parsed := interp.Keywords{Single: "LANGUAGE COMPUTE_IMPLICIT_OBJECTS"}.Parse(args[6:])
		parseLinkInfo(s, kit.Words(args[0], args[4], args[5], "COMPUTE_IMPLICIT_LIBS", args[1], "COMPUTE_IMPLICIT_DIRS", args[2],
			"COMPUTE_IMPLICIT_FWKS", args[3], "COMPUTE_IMPLICIT_OBJECTS", parsed.Value("COMPUTE_IMPLICIT_OBJECTS")))
	})
	s.Function("cmake_parse_implicit_link_info2", 3, parseLinkInfo)
}

// parseLinkInfo takes the text, a variable for a log, a pattern for the objects that count as libraries, and the results wanted.
func parseLinkInfo(s *kit.Script, args []string) {
	parsed := interp.Keywords{
		Single: "LANGUAGE COMPUTE_LINKER COMPUTE_IMPLICIT_LIBS COMPUTE_IMPLICIT_DIRS COMPUTE_IMPLICIT_FWKS COMPUTE_IMPLICIT_OBJECTS",
	}.Parse(args[3:])
	link := toolchain.ReadLink(args[0])
	if args[2] != "" {
		pattern, err := s.Regex(args[2])
		s.Fail(err)
		for _, object := range link.Objects {
			if err == nil && pattern.MatchString(object) {
				link.Libraries = append(link.Libraries, object)
			}
		}
	}
	for keyword, result := range map[string][]string{
		"LINKER": {link.Linker}, "IMPLICIT_LIBS": link.Libraries, "IMPLICIT_DIRS": link.Dirs,
		"IMPLICIT_FWKS": link.FrameworkDirs, "IMPLICIT_OBJECTS": link.Objects,
	} {
		if variable := parsed.Value("COMPUTE_" + keyword); variable != "" {
			s.SetList(variable, result)
		}
	}
	s.Set(args[1], "  libraries: "+value.Join(link.Libraries)+"\n  folders: "+value.Join(link.Dirs)+"\n")
}

func implicitIncludeModule(s *kit.Script) {
	s.Function("cmake_parse_implicit_include_info", 5, func(s *kit.Script, args []string) {
		folders, state := toolchain.ReadIncludeDirs(args[0]), "start"
		if len(folders) > 0 {
			state = "done"
		}
		s.SetList(args[2], folders)
		s.Set(args[3], "  folders: "+value.Join(folders)+"\n")
		s.Set(args[4], state)
	})
}

func libraryArchitectureModule(s *kit.Script) {
	s.Function("cmake_parse_library_architecture", 4, func(s *kit.Script, args []string) {
		link := toolchain.Link{Dirs: value.Split(args[1]), Objects: value.Split(args[2])}
		if architecture := link.Architecture(); architecture != "" {
			s.Set(args[3], architecture)
		}
	})
}

func findFrameworksModule(s *kit.Script) {
	s.Function("cmake_find_frameworks", 1, func(s *kit.Script, args []string) {
		var found []string
		for _, folder := range kit.Words(s.Env("HOME")+"/Library/Frameworks", "/usr/local/Frameworks", "/opt/homebrew/Frameworks",
			"/Library/Frameworks", "/System/Library/Frameworks", "/Network/Library/Frameworks", s.List("CMAKE_FIND_FRAMEWORK_EXTRA_LOCATIONS")) {
			if bundle := folder + "/" + args[0] + ".framework"; s.Truthy("APPLE") && s.Exists(bundle) {
				found = append(found, bundle)
			}
		}
		s.SetList(args[0]+"_FRAMEWORKS", found)
	})
}
