package orchestrator

import (
	"context"
	"strconv"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/configure/options"
)

// RunScript is cmake -P. args is the whole command line after the program's name.
func (s *Session) RunScript(ctx context.Context, script string, defines []request.Define, args []string) error {
	config, err := s.scriptConfig(ctx, defines)
	if err != nil {
		return err
	}
	config.Variables["CMAKE_ARGC"] = strconv.Itoa(len(args) + 1)
	config.Variables["CMAKE_ARGV0"] = config.Variables["CMAKE_COMMAND"]
	for i, arg := range args {
		config.Variables["CMAKE_ARGV"+strconv.Itoa(i+1)] = arg
	}
	if err := interp.New(ctx, config).RunScript(script); err != nil {
		return err
	}
	return config.Host.(*world).deps.Finish(true)
}

// scriptConfig sets up an interpreter that belongs to no build folder.
func (s *Session) scriptConfig(ctx context.Context, defines []request.Define) (interp.Config, error) {
	cache, w := model.Cache{}, s.scriptWorld(ctx, s.settings.Env)
	for _, define := range defines {
		cache[define.Name] = options.NewEntry(options.Setting{Define: define, Origin: diag.At("command line", 0)}, w)
	}
	return s.interpreterConfig(w, s.events, cache)
}
