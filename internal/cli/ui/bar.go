package ui

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"ortbuild/internal/api/event"
)

// statusBar is the last line of a terminal. A nil one shows nothing.
// Errors of drawing are dropped: they must not fail a build.
type statusBar struct {
	to    io.Writer
	width int
	bar   *progressbar.ProgressBar // nil while the line is empty
}

const (
	barSteps = 1000
	barWidth = 10
	// barOverhead is the room that the percentage and the bar's edges take.
	barOverhead = 10
)

func newStatusBar(to io.Writer, width int) *statusBar { return &statusBar{to: to, width: width} }

func (s *statusBar) showDownload(d event.Download) {
	s.draw(d.Done, d.Total, fmt.Sprintf("Fetching %s (%s)", d.Name, humanize.Bytes(uint64(d.Done))))
}

func (s *statusBar) draw(done, total int64, text string) {
	if s == nil {
		return
	}
	if s.bar == nil {
		s.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(s.to), progressbar.OptionSetWidth(barWidth),
			progressbar.OptionUseANSICodes(true), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	text = oneLine(text)
	if room, letters := max(s.width-barWidth-barOverhead, 0), []rune(text); len(letters) > room {
		text = string(letters[:room])
	}
	if total > 0 {
		// A full bar would finish, and more work may yet be announced.
		_ = s.bar.Set64(min(done*barSteps/total, barSteps-1))
	}
	s.bar.Describe(text)
}

func (s *statusBar) clear() {
	if s != nil && s.bar != nil {
		_ = s.bar.Clear()
		s.bar = nil
	}
}
