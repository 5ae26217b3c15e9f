package modules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Most Fortran has nothing for the preprocessor to do, and starting that costs a third as much as compiling.

// Unchanged returns what gfortran's preprocessor would make of a source if that is just the source
// after the usual line markers, and nil if it may be anything else. args are those after the program.
func Unchanged(file string, text []byte, args []string) []byte {
	isOdd := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r > '~' || r == '#' || r == '\\' }
	if !bytes.HasSuffix(text, []byte("\n")) || bytes.ContainsFunc(text, isOdd) || strings.ContainsFunc(file, isOdd) || strings.Contains(file, `"`) {
		return nil
	}
	// A comment or a trigraph of C, a macro of the compiler's, and blank lines that it would replace by a marker.
	for _, sign := range []string{"/*", "??", "__", "_OPEN", "_REENTRANT", "_LP64", "_ILP32", "_LANGUAGE", "_Pragma", "_FORTIFY", "\n\n\n\n\n\n\n"} {
		if bytes.Contains(text, []byte(sign)) {
			return nil
		}
	}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-o":
			i++
		case strings.HasPrefix(arg, "-D") && len(arg) > 2:
			if name, _, _ := strings.Cut(arg[2:], "="); strings.Contains(name, "(") || bytes.Contains(text, []byte(name)) {
				return nil
			}
		case arg != file && !leavesTextAlone(arg):
			return nil
		}
	}
	return fmt.Appendf(nil, "# 1 \"%[1]s\"\n# 1 \"<built-in>\"\n# 1 \"<command-line>\"\n# 1 \"%[1]s\"\n%[2]s", file, text)
}

func leavesTextAlone(flag string) bool {
	return len(flag) > 2 && slices.Contains([]string{"-I", "-J", "-O"}, flag[:2]) ||
		slices.Contains([]string{"-cpp", "-E", "-Wall", "-fPIC", "-fPIE", "-ffixed-form", "-ffree-form", "-frecursive", "-fopenmp"}, flag)
}
