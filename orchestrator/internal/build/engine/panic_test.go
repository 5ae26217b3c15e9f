//go:build unix

package engine

import (
	"strings"
	"testing"

	"ortbuild/internal/api/event"
)

func TestAPanicWhileAJobEndsIsAnError(t *testing.T) {
	p := newProject(t)
	p.shell("made", "", "touch made")
	p.Events = func(e event.Event) {
		if _, finished := e.(event.ActionFinished); finished {
			panic("out of luck")
		}
	}
	if _, err := p.try(); err == nil || !strings.Contains(err.Error(), "internal error: out of luck") {
		t.Errorf("got %v", err)
	}
}
