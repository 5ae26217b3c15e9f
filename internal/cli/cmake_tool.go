package cli

import "errors"

func (a *app) runCMakeTool([]string) error { return errors.New("cmake -E is not available yet") }
