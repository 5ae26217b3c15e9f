package cli

import (
	"os"

	"ortbuild/internal/cmake/tool"
)

func (a *app) runCMakeTool(args []string) error {
	if status := tool.Run(a.ctx, args, a.workDir, os.Environ(), os.Stdin, a.stdout, a.stderr); status != 0 {
		return exitStatus(status)
	}
	return nil
}
