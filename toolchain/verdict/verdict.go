// Package verdict tells a tool's own "no" from a failure of the machine beneath it.
//
// A failed run is a fault, a refusal, or neither. A fault outweighs a refusal, and
// a run that is neither proves nothing by itself. Tools must run with LC_ALL=C.
package verdict

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ortbuild/internal/base/proc"
)

// Run is how one command ended.
type Run struct {
	Args    []string
	Exit    proc.Exit
	Err     error // why it did not start
	Printed string
}

// OK reports whether the command succeeded.
func (r Run) OK() bool { return r.Err == nil && r.Exit.Code == 0 }

// Transcript is the command and what it printed.
func (r Run) Transcript() string { return strings.Join(r.Args, " ") + "\n" + r.Printed }

// None is the error of a question that got no answer.
type None struct {
	Reason, Transcript string
	// Broken says that nothing was seen to disturb the tool: it fails whatever it is given.
	Broken bool
}

func (n *None) Error() string { return n.Reason }

// Persist runs a command until fault finds nothing wrong with how it ended, a few times at most.
// The error is that of the context, or a *None.
func Persist(ctx context.Context, run func() Run, fault func(Run) string) (Run, error) {
	for pause := 100 * time.Millisecond; ; pause *= 5 {
		last := run()
		reason := fault(last)
		if reason == "" || ctx.Err() != nil {
			return last, ctx.Err()
		}
		if pause > time.Second {
			return last, &None{Reason: reason, Transcript: last.Transcript()}
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

type patterns struct{ colour, caret, located, quoted, exhausted, crashed, ended, symbol, refusal, complaint, varying *regexp.Regexp }

var known = sync.OnceValue(func() patterns {
	// What the system calls its errors and signals is the same whichever tool passes it on.
	shortages := []string{"out of memory", "memory exhausted", "bad_alloc", "out of heap space"}
	for _, errno := range []syscall.Errno{
		syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.EAGAIN,
		syscall.EIO, syscall.EINTR, syscall.EROFS, syscall.EPIPE, syscall.ESTALE, syscall.ETXTBSY,
	} {
		shortages = append(shortages, regexp.QuoteMeta(errno.Error()))
	}
	signals := []string{`[Ss]ignal [0-9]+`, "due to signal"}
	for number := syscall.Signal(1); number < 32; number++ {
		name := number.String()
		signals = append(signals, regexp.QuoteMeta(strings.ToUpper(name[:1])+name[1:]))
	}
	return patterns{
		colour:    regexp.MustCompile("\x1b\\[[0-9;]*[mK]"),
		caret:     regexp.MustCompile(`^[ \t~]*\^[ ~^]*$`),
		located:   regexp.MustCompile(`^\S.*?(?::[0-9]+(?::[0-9]+)?|\([0-9,]+\) ?): ([A-Za-z ]+?)(?: [A-Z#]+[0-9]+(?:-D)?)? ?: (.*)$`),
		quoted:    regexp.MustCompile("[`'\"][^'\"]*['\"]"),
		exhausted: regexp.MustCompile(`(?i)(?:` + strings.Join(shortages, "|") + `)`),
		crashed:   regexp.MustCompile(`(?i)internal (?:compiler )?error`),
		ended:     regexp.MustCompile(`(?:^|[ \[(])(?:` + strings.Join(signals, "|") + `)(?:$|[ \]):,])`),
		symbol:    regexp.MustCompile(`(?i)undefined (?:reference|symbol)|multiple definition|duplicate symbol`),
		refusal:   regexp.MustCompile(`error [A-Z]+[0-9]{4} ?:|cannot find .*: No such file`),
		complaint: regexp.MustCompile(`^\S+ (?:fatal|error)\b`),
		varying:   regexp.MustCompile(`\S*[0-9/\\.]\S*`),
	}
})

// said returns the lines that a tool wrote in its own words, without those that echo a source or a command.
func (r Run) said() []string {
	lines := strings.Split(strings.ReplaceAll(known().colour.ReplaceAllString(r.Printed, ""), "\r", ""), "\n")
	var own []string
	for i, line := range lines {
		underlined := i+1 < len(lines) && known().caret.MatchString(lines[i+1])
		if line != "" && line[0] != ' ' && line[0] != '\t' && line[0] != '#' && !underlined {
			own = append(own, line)
		}
	}
	return own
}

// Fault says what shows that a signal, a crash or a limit ended the command or a process under it; else "".
func (r Run) Fault() string {
	switch code := r.Exit.Code; {
	case r.OK():
		return ""
	case r.Exit.Signal != "":
		return fmt.Sprintf("%s was ended by a signal (%s)", r.Args[0], r.Exit.Signal)
	case code > 128 && code <= 192 && !strings.Contains(r.Printed, "error LNK"): // how a shell passes a signal on; link exits with its error's number
		return fmt.Sprintf("%s, or a process under it, was ended by signal %d", r.Args[0], code-128)
	case r.Err == nil && uint32(code) >= 0xC0000000: // an exception on Windows
		return fmt.Sprintf("%s crashed with status %#x", r.Args[0], uint32(code))
	}
	p := known()
	for _, line := range r.said() {
		var faulty bool
		if diagnostic := p.located.FindStringSubmatch(line); diagnostic != nil {
			// The text may be the source's own, so only what follows its last colon counts.
			severity, text := diagnostic[1], diagnostic[2]
			_, cause, _ := strings.Cut(text[max(0, strings.LastIndex(text, ": ")):], ": ")
			faulty = p.crashed.MatchString(severity) || p.exhausted.MatchString(cause) && !strings.HasPrefix(text, "#") ||
				strings.Contains(line, "error C1001") || strings.Contains(line, "error C1060")
		} else if !p.symbol.MatchString(line) && !strings.HasSuffix(line, "':") { // a name in the source may be any word
			bare := p.quoted.ReplaceAllString(line, "")
			faulty = p.exhausted.MatchString(line) || p.crashed.MatchString(bare) || p.ended.MatchString(bare)
		}
		if faulty {
			return line
		}
	}
	return ""
}

// Refused reports whether a run without a fault failed with a diagnostic about what it was
// given: an error at a line of a file, about a symbol, or about one of its flags.
func (r Run) Refused() bool {
	if r.OK() || r.Err != nil || r.Denied() {
		return false
	}
	p := known()
	return slices.ContainsFunc(r.said(), func(line string) bool {
		if diagnostic := p.located.FindStringSubmatch(line); diagnostic != nil {
			return strings.HasSuffix(strings.ToLower(diagnostic[1]), "error")
		}
		return p.symbol.MatchString(line) || p.refusal.MatchString(line) || p.complaint.MatchString(line) && slices.ContainsFunc(r.Args[1:], func(arg string) bool {
			return strings.HasPrefix(arg, "-") && strings.Contains(line, "'"+arg+"'")
		})
	})
}

// Denied reports whether the command was kept from a file, which says nothing about the file's content.
func (r Run) Denied() bool {
	return strings.Contains(strings.ToLower(r.Printed), syscall.EACCES.Error())
}

// Alike reports whether two runs ended in the same words, names of files and numbers aside.
func (r Run) Alike(other Run) bool {
	words := func(run Run) string { return known().varying.ReplaceAllString(strings.Join(run.said(), "\n"), "") }
	return r.Exit.Code == other.Exit.Code && words(r) == words(other)
}
