package options

import (
	"bytes"
	"maps"
	"strings"
	"time"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/proc"
)

// filled returns a profile's values with {build} and {python_suffix} replaced.
func filled(values Values, world World, c request.Configuration) (Values, error) {
	values = maps.Clone(values)
	for name, v := range values {
		text := strings.ReplaceAll(Text(v), "{build}", c.BuildDir)
		if strings.Contains(text, "{python_suffix}") {
			suffix, err := pythonSuffix(world, c.Defines)
			if err != nil {
				return nil, err
			}
			text = strings.ReplaceAll(text, "{python_suffix}", suffix)
		}
		values[name] = text
	}
	return values, nil
}

// pythonSuffix asks the interpreter that the user named, else the one on PATH, how its extension modules end.
func pythonSuffix(world World, defines []request.Define) (string, error) {
	interpreters := []string{"python3", "python"}
	for _, define := range defines {
		if define.Name == "Python3_EXECUTABLE" || define.Name == "Python_EXECUTABLE" {
			interpreters = []string{define.Value}
		}
	}
	for _, interpreter := range interpreters {
		var answer bytes.Buffer
		exits, err := world.Run([]proc.Spec{{
			Args: []string{interpreter, "-c", "import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))"}, Stdout: &answer,
		}}, time.Minute)
		if err == nil && exits[0].Code == 0 {
			return strings.TrimSpace(answer.String()), nil
		}
	}
	return "", diag.Errorf(nil, "cannot run %s to learn what its modules are called", interpreters[0]).
		WithHint("install Python, or name it with -DPython3_EXECUTABLE=PATH")
}
