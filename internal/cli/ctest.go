package cli

import "errors"

func (a *app) runCTest([]string) error { return errors.New("ctest is not available yet") }
