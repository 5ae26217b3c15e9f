package tool

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/value"
)

// lintJob is the checking of one source.
type lintJob struct {
	*invocation
	options map[string]string
	source  string
	compile []string // the command that compiles it
}

// lint runs a source's checkers. If all pass, it writes the file that --stamp names, and
// beside it a depfile of what the verdict rests on. Where that cannot be
// told it leaves no stamp, and the source is checked again in the next build.
//
// The compiler lists the headers: in a depfile under --depfile, or on lines that start with --includes-prefix.
func lint(in *invocation) error {
	end := slices.Index(in.args, "--")
	if end < 0 || end == len(in.args)-1 {
		return errors.New("no compile command was given")
	}
	job := &lintJob{invocation: in, options: map[string]string{}, compile: in.args[end+1:]}
	for _, arg := range in.args[:end] {
		name, text, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		job.options[name] = text
	}
	job.source = job.options["source"]
	if job.source == "" || job.options["stamp"] == "" {
		return errors.New("--source and --stamp are needed")
	}
	stamp := in.path(job.options["stamp"])
	for _, file := range []string{stamp, stamp + ".d"} {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	var read []string
	for _, c := range checkers() {
		command := value.Split(job.options[c.option])
		if len(command) == 0 {
			continue
		}
		if err := c.run(job, command); err != nil {
			return err
		}
		read = append(read, job.filesOf(c, command)...)
	}
	rules, listed := job.headerRules(stamp + ".d")
	if !listed {
		return nil // the compile will say what is wrong
	}
	if err := os.WriteFile(stamp+".d", []byte(rules+dependencyRule(read)), 0o666); err != nil {
		return err
	}
	return os.WriteFile(stamp, nil, 0o666)
}

// filesOf returns a checker's program, the files that its arguments name, and every place where it looks for settings.
func (job *lintJob) filesOf(c checker, command []string) (files []string) {
	if program, err := proc.LookPath(command[0], job.dir, job.env); err == nil {
		files = append(files, program)
	}
	for _, arg := range command[1:] {
		_, assigned, _ := strings.Cut(arg, "=")
		for _, name := range []string{strings.TrimPrefix(arg, "@"), assigned} {
			info, err := os.Stat(job.path(name))
			if err == nil && info.Mode().IsRegular() && !containsAny(arg, "-export-fixes", "-output-file") {
				files = append(files, job.path(name))
			}
		}
	}
	for below := job.path(job.source); c.settingsFile != "" && filepath.Dir(below) != below; below = filepath.Dir(below) {
		files = append(files, filepath.Join(filepath.Dir(below), c.settingsFile))
	}
	return files
}

// headerRules has the compiler preprocess the source, and returns its headers as the text of a depfile.
func (job *lintJob) headerRules(scratch string) (rules string, listed bool) {
	if prefix := job.options["includes-prefix"]; prefix != "" {
		var notes bytes.Buffer
		status, err := job.capture(slices.Insert(slices.Clone(job.compile), 1, "/E", "/w"), io.Discard, &notes)
		var headers []string
		for line := range strings.Lines(notes.String()) {
			if header, ok := strings.CutPrefix(line, prefix); ok {
				headers = append(headers, strings.TrimSpace(header))
			}
		}
		return dependencyRule(headers), err == nil && status == 0
	}
	if _, writesOne := job.options["depfile"]; !writesOne {
		return "", true
	}
	var args []string
	for i := 0; i < len(job.compile); i++ {
		switch arg := job.compile[i]; arg {
		case "-o", "-MT", "-MF":
			i++
		case "-c", "-MD", "-MMD":
		default:
			args = append(args, arg)
		}
	}
	status, err := job.capture(append(args, "-w", "-M", "-MF", scratch), io.Discard, io.Discard)
	text, readErr := os.ReadFile(scratch)
	return string(text) + "\n", err == nil && status == 0 && readErr == nil
}

func dependencyRule(files []string) string {
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")
	var rule strings.Builder
	for _, file := range files {
		rule.WriteString(" " + escape.Replace(filepath.ToSlash(file)))
	}
	return "lint:" + rule.String() + "\n"
}
