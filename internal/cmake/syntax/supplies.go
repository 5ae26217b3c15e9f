package syntax

import "slices"

// OnlySupplies reports whether an If tests that a path is missing, and then does nothing but make that path.
func OnlySupplies(s *Statement) bool {
	if s.Else != nil || len(s.Args) != 3 || s.Args[0].Raw != "NOT" || s.Args[1].Raw != "EXISTS" && s.Args[1].Raw != "IS_DIRECTORY" {
		return false
	}
	supplies := false
	for i := range s.Body {
		switch command := &s.Body[i]; {
		case makesOnly(command, s.Args[2].Raw):
			supplies = true
		case command.Name != "message":
			return false
		}
	}
	return supplies
}

// makesOnly reports whether a command makes the path that is written so, and has no other effect.
func makesOnly(command *Statement, path string) bool {
	words := make([]string, len(command.Args))
	for i, arg := range command.Args {
		words[i] = arg.Raw
	}
	is := func(first ...string) bool { return slices.Equal(words, append(first, path)) }
	switch command.Name {
	case "file":
		return is("MAKE_DIRECTORY") || is("TOUCH") || len(words) > 1 && words[0] == "WRITE" && words[1] == path
	case "make_directory":
		return is()
	case "configure_file":
		return len(words) > 1 && words[1] == path
	case "execute_process":
		return is("COMMAND", "${CMAKE_COMMAND}", "-E", "make_directory") || is("COMMAND", "mkdir") || is("COMMAND", "mkdir", "-p")
	}
	return false
}
