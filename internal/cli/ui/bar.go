package ui

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"ortbuild/internal/api/event"
)

// statusBar is the last line of a terminal. A nil one shows nothing.
// Errors of drawing are dropped: they must not fail a build.
type statusBar struct {
	to    io.Writer
	width int
	shown bool
}

const (
	barWidth = 10
	// eraseRest clears a terminal's line from the cursor on.
	eraseRest = "\x1b[K"
)

func newStatusBar(to io.Writer, width int) *statusBar { return &statusBar{to: to, width: width} }

func (s *statusBar) showDownload(d event.Download) {
	s.draw(d.Done, d.Total, fmt.Sprintf("Fetching %s (%s)", d.Name, humanize.Bytes(uint64(d.Done))))
}

func (s *statusBar) draw(done, total int64, text string) {
	if s == nil {
		return
	}
	filled := 0
	if total > 0 {
		filled = int(min(done*barWidth/total, barWidth))
	}
	line := []rune("|" + strings.Repeat("█", filled) + strings.Repeat(" ", barWidth-filled) + "| " + oneLine(text))
	if len(line) >= s.width { // a line that wraps could not be drawn over
		line = append(line[:max(s.width-2, 0)], '…')
	}
	fmt.Fprint(s.to, "\r"+string(line)+eraseRest)
	s.shown = true
}

func (s *statusBar) clear() {
	if s != nil && s.shown {
		fmt.Fprint(s.to, "\r"+eraseRest)
		s.shown = false
	}
}
