package owned

import (
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/paths"
)

// The ledger's file is a log of lines, in which the last one about a path counts:
//
//	folder1 "/project/out"  starts each batch: the format's version, and the build folder of that time
//	b SHA256 "./a.o"        a claim: its stage, with + after it if the file is inherited
//	- "./a.o"               no claim any more
//
// Paths in the build folder are relative, so their claims go with a folder that is moved or
// copied. The other claims stay behind: those files belong to the original. A damaged line is
// passed over, or at worst names bytes that no file has, so the file needs no checksum.
const (
	batchWord  = "folder1"
	forgetWord = "-"
)

func (l *Ledger) path() string { return l.buildDir + "/.ortbuild/owned" }

// entry is one line. The zero Claim gives a file up.
type entry struct {
	file  string
	claim Claim
}

func (e entry) applyTo(claims map[string]Claim) {
	if e.claim == (Claim{}) {
		delete(claims, e.file)
	} else {
		claims[e.file] = e.claim
	}
}

func (l *Ledger) encode(entries []entry) []byte {
	text := fmt.Appendf(make([]byte, 0, 128*len(entries)), "\n%s %q\n", batchWord, l.buildDir) // the newline ends a torn line
	for _, e := range entries {
		if e.claim == (Claim{}) {
			text = append(text, forgetWord...)
		} else {
			text = append(text, byte(e.claim.Stage))
			if e.claim.Inherited {
				text = append(text, '+')
			}
			text = hex.AppendEncode(append(text, ' '), e.claim.Content[:])
		}
		name := e.file
		if paths.Within(name, l.buildDir) {
			name = "." + name[len(l.buildDir):]
		}
		text = append(strconv.AppendQuote(append(text, ' '), name), '\n')
	}
	return text
}

func (l *Ledger) decode(text string) map[string]Claim {
	claims, here := map[string]Claim{}, false
	for line := range strings.Lines(text) {
		head, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ` "`)
		name, err := strconv.Unquote(`"` + quoted)
		claim, isClaim := parseClaim(head)
		switch {
		case err != nil:
		case head == batchWord:
			here = name == l.buildDir
		case !isClaim && head != forgetWord:
		case strings.HasPrefix(name, "./"):
			entry{l.buildDir + name[1:], claim}.applyTo(claims)
		case here:
			entry{name, claim}.applyTo(claims)
		}
	}
	return claims
}

func parseClaim(text string) (Claim, bool) {
	stage, content, _ := strings.Cut(text, " ")
	stage, inherited := strings.CutSuffix(stage, "+")
	sum, err := digest.Parse(content)
	if err != nil || stage != string(Build) && stage != string(Configure) {
		return Claim{}, false
	}
	return Claim{Stage(stage[0]), sum, inherited}, true
}

// load returns all claims. The caller holds the lock.
func (l *Ledger) load() map[string]Claim {
	if l.claims == nil {
		text, _ := os.ReadFile(l.path()) // without it, nothing is claimed
		l.claims = l.decode(string(text))
		for _, e := range l.unsaved {
			e.applyTo(l.claims)
		}
	}
	return l.claims
}

// Save writes the claims that were added or given up.
func (l *Ledger) Save() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unsaved) == 0 {
		return nil
	}
	batch := l.encode(l.unsaved)
	l.unsaved = nil
	size, err := appendTo(l.path(), batch)
	// Each time the log doubles, the lines that no longer count are dropped.
	const small = 256 << 10
	if before := size - int64(len(batch)); err == nil && before > small && before^size > before {
		err = l.compact()
	}
	if err != nil {
		return fmt.Errorf("cannot record which files the build wrote: %w", err)
	}
	return nil
}

func appendTo(name string, data []byte) (size int64, err error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(data)
	if info, statErr := file.Stat(); statErr == nil {
		size = info.Size()
	}
	return size, errors.Join(err, file.Close())
}

func (l *Ledger) compact() error {
	l.claims = nil // a nested build may have added to the file
	claims := l.load()
	var entries []entry
	for _, file := range slices.Sorted(maps.Keys(claims)) {
		entries = append(entries, entry{file, claims[file]})
	}
	return filetree.Replace(l.path(), l.encode(entries))
}
