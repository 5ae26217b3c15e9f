package content

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/bounded"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
)

// The commands of the scripts that steps run while building.
const (
	populateStepCommand = "_ortbuild_populate"
	loggedStepCommand   = "_ortbuild_run_logged"
)

const orderVersion = 1

// order is what a download step is to do.
type order struct {
	Version    int
	Dependency interp.Dependency
	// These are what a Dependency leaves out of its JSON.
	Access   source.Access
	NoUpdate bool
	// CopyTo is the folder that wants a file which is not unpacked.
	CopyTo string
}

// planPopulation gives the download step its command. That step patches too,
// so that it is a pristine copy that is patched, unless something must come between.
func (p *project) planPopulation(in *interp.Interp) error {
	download, update, patch := p.step("download"), p.step("update"), p.step("patch")
	dep := *p.dependency
	dep.Origin = &diag.Origin{Pos: p.origin.Pos}
	dep.Source = preferSupplied(in, dep.Source, p.options, p.dirs["DOWNLOAD_DIR"])
	interposed := len(update.commands)+len(patch.files) > 0 || len(update.after)+len(patch.after) > 2
	if interposed || hasGeneratorExpression(dep.Patch) || dep.Source.FileName != "" && len(dep.Patch) > 0 {
		dep.PatchLater, download.always = path.Join(p.dirs["TMP_DIR"], p.name+"-patched"), false
		note := func(word string) [][]string {
			return [][]string{{in.Get("CMAKE_COMMAND"), "-E", "__append", dep.PatchLater, word}}
		}
		patch.commands = slices.Concat(note(interp.PatchBegun), patch.commands, note(interp.PatchEnded))
	} else if len(dep.Patch) > 0 {
		patch.commands, patch.comment = nil, "Patched '"+p.name+"'"
		download.comment = "Performing download and patch steps for '" + p.name + "'"
	}
	o := order{Version: orderVersion, Dependency: dep, Access: dep.Source.Access, NoUpdate: dep.Source.Git != nil && dep.Source.Git.NoUpdate}
	if dep.Source.FileName != "" && p.downloadedFile != dep.Source.URLs[0] {
		o.CopyTo = p.dirs["DOWNLOAD_DIR"]
	}
	text, err := exactjson.Marshal(o)
	if err != nil {
		return err
	}
	// JSON has "]=" only within strings, where the escape means the same.
	text = bytes.ReplaceAll(text, []byte("]="), []byte(`]\u003d`))
	script := p.stamp("download.cmake")
	code := fmt.Sprintf("include(ExternalProject)\n%s([=[%s]=])\n", populateStepCommand, text)
	download.commands = [][]string{{in.Get("CMAKE_COMMAND"), "-P", script}}
	download.files = slices.Concat(download.files, []string{script}, in.Host.Inputs(&dep))
	return in.Host.WriteFile(script, []byte(code), 0o600) // it may hold a password
}

func populateStep(call *interp.Call) error {
	var o order
	if len(call.Args) != 1 || exactjson.Unmarshal([]byte(call.Args[0]), &o) != nil || o.Version != orderVersion {
		return errors.New("this script is damaged, or another version of ortbuild wrote it; configure again with --fresh")
	}
	dep := &o.Dependency
	dep.Source.Access = o.Access
	if dep.Source.Git != nil {
		dep.Source.Git.NoUpdate = o.NoUpdate
	}
	if err := call.Host.Populate(dep); err != nil || o.CopyTo == "" {
		return err
	}
	return copyInto(call.Interp, path.Join(dep.Dir, dep.Source.FileName), o.CopyTo)
}

// loggedStep runs the commands after "--" on the script's command line, with
// their output in the files that OUTPUT and ERRORS name.
func loggedStep(call *interp.Call) error {
	var commands [][]string
	count, _ := strconv.Atoi(call.Get("CMAKE_ARGC"))
	for i := range count {
		if word := call.Get("CMAKE_ARGV" + strconv.Itoa(i)); word == "COMMAND" {
			commands = append(commands, nil)
		} else if len(commands) > 0 {
			commands[len(commands)-1] = append(commands[len(commands)-1], word)
		}
	}
	files := slices.Compact([]string{call.Get("OUTPUT"), call.Get("ERRORS")})
	logs, ends, writers := make([]bounded.Spool, len(files)), make([]bounded.Ends, len(files)), make([]io.Writer, len(files))
	for i := range files {
		defer logs[i].Close()
		ends[i].Size = 1 << 20
		writers[i] = io.MultiWriter(&logs[i], &ends[i])
	}
	var failure *diag.Diagnostic
	for _, command := range commands {
		exits, err := call.Host.Run([]proc.Spec{{Args: command, Stdout: writers[0], Stderr: writers[len(writers)-1]}}, 0)
		if err == nil && exits[0].Code != 0 {
			err = fmt.Errorf("exit status %d", exits[0].Code)
		}
		if err != nil {
			failure = diag.Errorf(nil, "%s failed: %w", path.Base(command[0]), err)
			break
		}
	}
	for i, file := range files {
		if err := interp.WriteSpool(call.Host, file, &logs[i]); err != nil {
			return err
		}
		if failure == nil {
			continue
		}
		failure = failure.WithNote("see %s", file)
		if text := source.Scrub(strings.TrimSpace(ends[i].String())); call.Truthy("SHOW") && text != "" {
			const shownLines = 200
			lines := strings.Split(text, "\n")
			failure.Notes = append(failure.Notes, lines[max(0, len(lines)-shownLines):]...)
		}
	}
	if failure != nil {
		return failure
	}
	return nil
}
