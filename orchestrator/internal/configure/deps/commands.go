package deps

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/bounded"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/observe"
)

// processes returns the argument lists that carry out a project's commands: the
// commands themselves or, where their text needs a shell, one call of it.
func processes(commands [][]string) [][]string {
	var steps [][]string
	for _, command := range commands {
		steps = append(steps, nil)
		for _, word := range command {
			if last := len(steps) - 1; word == "&&" {
				steps = append(steps, nil)
			} else {
				steps[last] = append(steps[last], shell.Verbatim(word))
			}
		}
	}
	steps = slices.DeleteFunc(steps, func(words []string) bool { return len(words) == 0 })
	if sh := shell.Host(); slices.ContainsFunc(steps, sh.Needed) {
		return [][]string{sh.Script(steps...)}
	}
	return steps
}

// run carries out the commands of one of dep's steps in dir, through start.
func (s *Session) run(dep *interp.Dependency, step string, commands [][]string, dir string, start func(proc.Spec) (proc.Exit, error)) error {
	for _, command := range commands {
		if len(command) > 0 && value.IsNotFound(command[0]) {
			return diag.Errorf(dep.Origin, "the %s step of %s needs a program that the project did not find", step, dep.Name).
				WithHint("install it, or name it with -D%s=PATH", strings.TrimSuffix(command[0], "-NOTFOUND"))
		}
	}
	var shown, values []string
	for _, command := range commands {
		text, hidden := s.describeCommand(command, dir)
		shown, values = append(shown, text), append(values, hidden...)
	}
	for _, args := range processes(commands) {
		output := bounded.Ends{Size: 1 << 20}
		exit, err := start(proc.Spec{Args: args, Dir: dir, Stdout: &output, Stderr: &output})
		said := source.Scrub(source.Without(strings.TrimSpace(output.String()), values))
		problem := diag.Errorf(dep.Origin, "the %s step of %s failed", step, dep.Name).
			WithNote("command: %s", strings.Join(shown, " && "))
		switch {
		case s.ctx.Err() != nil:
			return s.ctx.Err()
		case errors.Is(err, fs.ErrNotExist):
			return problem.WithNote("%s was not found", args[0]).WithHint("install it, or put it on PATH")
		case err != nil:
			return problem.WithNote("%v", err)
		case exit.Code != 0:
			program, _ := proc.LookPath(args[0], dir, s.Host.Environ())
			problem = problem.WithNote("%s ended with status %d", cmp.Or(program, args[0]), exit.Code)
			for _, started := range s.programsUnder(args, dir) {
				problem = problem.WithNote("it ran %s", started)
			}
			for line := range strings.Lines(said) {
				problem = problem.WithNote("  %s", strings.TrimRight(line, "\r\n"))
			}
			return problem
		case said != "":
			s.Events(event.Message{Level: event.Verbose, Text: said})
		}
	}
	return nil
}

// runOwnCommands populates a dependency that has no source that ortbuild could
// fetch. There is no pristine copy then: as under CMake, the commands run in
// place, once in each build folder, and again when they or what they read change.
func (s *Session) runOwnCommands(dep *interp.Dependency) error {
	if len(dep.Commands)+len(dep.Patch) == 0 {
		return nil
	}
	if len(dep.Commands) > 0 && (s.Locked || s.Offline) {
		s.Events(event.Diagnostic{Diagnostic: diag.Warningf(dep.Origin,
			"%s is fetched by the project's own command, to which --locked and --offline do not apply", dep.Name)})
	}
	commands := slices.Concat(dep.Commands, dep.Patch)
	key, file := s.commandsKey(dep, "", commands), dep.CommandDir+"/"+strings.ToLower(dep.Name)+"-populated"
	last, st := loadDone(file), s.newStep(dep, commands, dep.Dir)
	_, exists := s.Host.Stat(dep.Dir)
	stamp, err := os.Stat(file)
	if err == nil && last == nil { // a stamp that says no more than that they have run
		last = &done{key: key, inputs: st.namedInputs(nil)}
	}
	if exists && s.holds(last, key) {
		s.Host.Include(last.inputs)
		return nil
	}
	// A download that fills a folder of the build can start from nothing again.
	canStartOver := len(dep.Commands) > 0 && within(dep.Dir, s.BuildDir) && !within(s.SourceDir, dep.Dir) && !within(dep.CommandDir, dep.Dir)
	if exists && last != nil && canStartOver && !s.Dry {
		if err := s.dropUnlessChanged(dep.Dir, stamp, "is downloaded afresh, but has changed since its last download"); err != nil {
			return err
		}
	}
	if err := errors.Join(filetree.Remove(file), s.Host.MkdirAll(dep.CommandDir), s.Host.MkdirAll(dep.Dir), s.Host.Expose(dep.CommandDir, dep.Dir)); err != nil {
		return err
	}
	start := func(spec proc.Spec) (proc.Exit, error) { return s.Host.RunApart(st.observer, spec) }
	if err := s.run(dep, "download", dep.Commands, dep.CommandDir, start); err != nil {
		return err
	}
	if err := s.run(dep, "patch", dep.Patch, dep.Dir, start); err != nil {
		return err
	}
	s.Host.Adopt(dep.Dir)
	// Commands that would run on top of their own result, or ask a server, are not repeated for all that they happened to read.
	inputs, _ := st.inputs()
	if report := st.observer.Report(); !canStartOver || report.Unknown != "" {
		inputs = st.namedInputs(report.Writes)
	}
	s.Host.Include(inputs)
	err = (&done{key: key, inputs: inputs}).save(file)
	observe.AwaitStampsAfter(time.Now()) // so that any edit from now on is later than the stamp
	return err
}

// programsUnder returns the paths of the programs that a call of the shell starts, and nothing for any other process.
func (s *Session) programsUnder(args []string, dir string) (programs []string) {
	if len(args) != 3 || args[1] != "-c" && args[1] != "/C" {
		return nil
	}
	startsCommand := true
	for _, word := range shell.Host().Words(args[2]) {
		if startsCommand {
			if program, err := proc.LookPath(word, dir, s.Host.Environ()); err == nil && !slices.Contains(programs, program) {
				programs = append(programs, program)
			}
		}
		startsCommand = slices.Contains([]string{"&&", "||", "|", ";"}, word)
	}
	return programs
}
