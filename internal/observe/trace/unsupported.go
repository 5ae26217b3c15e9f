//go:build !linux || !(amd64 || arm64)

package trace

import (
	"context"
	"errors"

	"ortbuild/internal/base/proc"
)

func checkSystem() error { return errors.New("observing commands needs Linux on amd64 or arm64") }

// observe is never reached, since checkSystem says no.
func observe(context.Context, []proc.Spec, Hook) ([]proc.Exit, *Log, error) {
	return nil, &Log{}, checkSystem()
}
