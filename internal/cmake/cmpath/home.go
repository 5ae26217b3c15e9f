package cmpath

import (
	"runtime"
	"strings"
)

// ExpandTilde replaces a leading ~ by the user's home folder. env is asked only if there is one.
func ExpandTilde(name string, env func(string) (string, bool)) string {
	if name != "~" && !strings.HasPrefix(name, "~/") {
		return name
	}
	variables := []string{"HOME"}
	if runtime.GOOS == "windows" {
		variables = []string{"USERPROFILE", "HOME"}
	}
	for _, variable := range variables {
		if home, ok := env(variable); ok {
			return Generic(home) + name[1:]
		}
	}
	return name
}
