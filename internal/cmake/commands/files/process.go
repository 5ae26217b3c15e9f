package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/bounded"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// stream is where one output of a pipeline goes.
type stream struct {
	in             *interp.Interp
	level          event.Level
	variable, file string
	encoding       string
	shown, quiet   bool
	strip          bool
	kept           bytes.Buffer  // for the variable
	spool          bounded.Spool // for the file
	overflows      bool          // there was more than a variable can hold
}

// newStream reads the options of OUTPUT or of ERROR.
func newStream(call *interp.Call, options interp.Parsed, name string, level event.Level) *stream {
	s := &stream{
		in: call.Interp, level: level, variable: options.Value(name + "_VARIABLE"), file: options.Value(name + "_FILE"),
		quiet: options.Has(name + "_QUIET"), strip: options.Has(name + "_STRIP_TRAILING_WHITESPACE"), encoding: options.Value("ENCODING"),
	}
	s.shown = !s.quiet && s.file == "" && (s.variable == "" || options.Has("ECHO_"+name+"_VARIABLE"))
	return s
}

func (s *stream) Write(data []byte) (int, error) {
	if s.shown {
		s.in.Emit(event.Message{Level: s.level, Text: string(data)})
	}
	if s.file != "" {
		return s.spool.Write(data)
	}
	if s.variable != "" && !s.quiet {
		if s.kept.Len()+len(data) > interp.MaxValueSize {
			s.overflows = true
			return 0, io.ErrShortWrite // which closes the pipe
		}
		s.kept.Write(data)
	}
	return len(data), nil
}

// Reset forgets what was kept, before the process runs again.
func (s *stream) Reset() {
	s.kept.Reset()
	s.spool.Close()
	s.spool, s.overflows = bounded.Spool{}, false
}

// Captured reports whether the project gets any of the output.
func (s *stream) Captured() bool { return s.file != "" || s.kept.Len() > 0 }

// deliver stores what was kept in the file or the variable.
func (s *stream) deliver(call *interp.Call, dir string) error {
	if s.overflows {
		return failure(call, "got more output than the limit of %d MiB for a variable", interp.MaxValueSize>>20).
			WithHint("send it to a file")
	}
	if s.file != "" {
		if err := interp.WriteSpool(call.Host, under(dir, s.file), &s.spool); err != nil {
			return failure(call, "cannot write %s: %w", s.file, cause(err))
		}
	}
	if s.variable != "" {
		text := strings.ReplaceAll(strings.ReplaceAll(decodeOutput(s.kept.String(), s.encoding), "\x00", ""), "\r\n", "\n")
		if s.strip {
			text = strings.TrimRight(text, " \t\n\r\v\f")
		}
		call.Set(s.variable, text)
	}
	return nil
}

func executeProcess(call *interp.Call) error {
	keywords := interp.Keywords{
		Flags: `OUTPUT_QUIET ERROR_QUIET OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_STRIP_TRAILING_WHITESPACE
			ECHO_OUTPUT_VARIABLE ECHO_ERROR_VARIABLE`,
		Single: `WORKING_DIRECTORY TIMEOUT RESULT_VARIABLE RESULTS_VARIABLE OUTPUT_VARIABLE ERROR_VARIABLE
			INPUT_FILE OUTPUT_FILE ERROR_FILE COMMAND_ECHO ENCODING COMMAND_ERROR_IS_FATAL`,
		Multi: "COMMAND",
	}
	options := keywords.Parse(call.Args)
	if err := needValues(call, options, keywords.Single); err != nil {
		return err
	}
	timeout, err := checkProcessOptions(call, options)
	if err != nil {
		return err
	}
	return call.EndRun(runPipeline(call, options, timeout))
}

// runPipeline does what a well-formed execute_process asks for.
func runPipeline(call *interp.Call, options interp.Parsed, timeout time.Duration) (err error) {
	commands := options.Groups("COMMAND")
	if err := echoCommands(call, options); err != nil {
		return err
	}
	dir := inWorkDir(call, options.Value("WORKING_DIRECTORY"))
	stdout, stderr := newStream(call, options, "OUTPUT", event.Stdout), newStream(call, options, "ERROR", event.Stderr)
	defer stdout.spool.Close()
	defer stderr.spool.Close()
	streams := []*stream{stdout, stderr}
	if stdout.file != "" && stdout.file == stderr.file ||
		stdout.variable != "" && stdout.variable == stderr.variable && stdout.file == stderr.file {
		stdout.strip = stdout.strip || stderr.strip
		stderr, streams = stdout, streams[:1]
	} else if stdout.variable == stderr.variable && (stderr.quiet || stderr.file != "") {
		stderr.variable = ""
	}
	pipeline := make([]proc.Spec, len(commands))
	for i, command := range commands {
		pipeline[i] = proc.Spec{Args: command, Dir: dir, Stdout: stdout, Stderr: stderr}
	}
	var exits []proc.Exit
	switch pipeline[0].Stdin, err = processInput(call, dir, options.Value("INPUT_FILE")); {
	case err != nil:
	case doneByHost(call, pipeline):
		exits = []proc.Exit{{}}
	default:
		exits, err = call.Host.Run(pipeline, timeout)
	}
	if interrupted := call.Context().Err(); interrupted != nil {
		return interrupted
	}
	for _, s := range streams {
		if err := s.deliver(call, dir); err != nil {
			return err
		}
	}
	return concludeProcess(call, options, resultsOf(exits, err))
}

func checkProcessOptions(call *interp.Call, options interp.Parsed) (timeout time.Duration, err error) {
	commands := options.Groups("COMMAND")
	switch fatal := options.Value("COMMAND_ERROR_IS_FATAL"); {
	case len(options.Rest) > 0:
		return 0, unknown(call, "option", options.Rest[0], strings.Fields("COMMAND WORKING_DIRECTORY RESULT_VARIABLE OUTPUT_VARIABLE ERROR_VARIABLE"))
	case len(commands) == 0:
		return 0, failure(call, "needs a COMMAND")
	case slices.ContainsFunc(commands, func(command []string) bool { return len(command) == 0 }):
		return 0, failure(call, "has a COMMAND with nothing after it").WithHint("a variable that should name the program may be empty")
	case fatal != "" && fatal != "ANY" && fatal != "LAST":
		return 0, failure(call, "needs ANY or LAST after COMMAND_ERROR_IS_FATAL, not \"%s\"", fatal)
	}
	return seconds(call, options, "TIMEOUT")
}

// seconds returns the duration after a keyword, or 0.
func seconds(call *interp.Call, options interp.Parsed, keyword string) (time.Duration, error) {
	text := options.Value(keyword)
	count, length := value.LeadingFloat(text)
	if text != "" && length == 0 {
		return 0, failure(call, "needs a number of seconds after %s, not \"%s\"", keyword, text)
	}
	const longest = 1e9 // some thirty years, which a Duration can still hold
	return time.Duration(min(max(count, 0), longest) * float64(time.Second)), nil
}

func echoCommands(call *interp.Call, options interp.Parsed) error {
	level := event.Stdout
	switch where := cmp.Or(options.Value("COMMAND_ECHO"), call.Get("CMAKE_EXECUTE_PROCESS_COMMAND_ECHO")); where {
	case "", "NONE":
		return nil
	case "STDERR":
		level = event.Stderr
	case "STDOUT":
	default:
		return failure(call, "needs STDERR, STDOUT or NONE for COMMAND_ECHO, not \"%s\"", where)
	}
	for _, command := range options.Groups("COMMAND") {
		call.Emit(event.Message{Level: level, Text: "'" + strings.Join(command, "' '") + "'\n"})
	}
	return nil
}

func processInput(call *interp.Call, dir, file string) (io.Reader, error) {
	if file == "" {
		return nil, nil
	}
	data, err := call.Host.ReadFile(under(dir, file))
	return bytes.NewReader(data), err
}

// resultsOf words how each command ended, or once why none did.
func resultsOf(exits []proc.Exit, err error) []string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return []string{"Process terminated due to timeout"}
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound):
		return []string{errNoSuchFile.Error()}
	case err != nil:
		return []string{cause(err).Error()}
	}
	results := make([]string, len(exits))
	for i, exit := range exits {
		results[i] = cmp.Or(signalName(exit.Signal), strconv.Itoa(exit.Code))
	}
	return results
}

// signalName turns the system's description of a signal into the one that projects compare with.
func signalName(description string) string {
	switch description {
	case "":
		return ""
	case "aborted", "abort trap":
		return "Subprocess aborted"
	case "killed", "terminated":
		return "Subprocess " + description
	case "interrupt":
		return "User interrupt"
	case "floating point exception":
		return "Floating-point exception"
	case "broken pipe":
		return "SIGPIPE"
	}
	return strings.ToUpper(description[:1]) + description[1:]
}

func concludeProcess(call *interp.Call, options interp.Parsed, results []string) error {
	last := len(results) - 1
	if variable := options.Value("RESULT_VARIABLE"); variable != "" {
		call.Set(variable, results[last])
	}
	if variable := options.Value("RESULTS_VARIABLE"); variable != "" {
		call.Set(variable, value.Join(results))
	}
	fatal := options.Value("COMMAND_ERROR_IS_FATAL")
	for i, result := range results {
		if result != "0" && (fatal == "ANY" || fatal == "LAST" && i == last) {
			if _, err := strconv.Atoi(result); err == nil {
				result = "exit status " + result
			}
			return failure(call, "failed: %s", result).
				WithNote("command: %s", strings.Join(options.Groups("COMMAND")[i], " "))
		}
	}
	return nil
}

// execProgram runs its arguments as one shell line.
func execProgram(call *interp.Call) error {
	if call.Policies().IsNew(153) {
		return failure(call, "was removed by policy CMP0153").WithHint("use execute_process()")
	}
	options := interp.Keywords{Single: "OUTPUT_VARIABLE RETURN_VALUE", Multi: "ARGS"}.Parse(call.Args)
	if len(options.Rest) == 0 {
		return failure(call, "needs a program")
	}
	line, dir := options.Rest[0], call.Host.WorkDir()
	if arguments := options.Values("ARGS"); len(arguments) > 0 {
		line = `"` + strings.Trim(line, `"`) + `" ` + strings.Join(arguments, " ")
	}
	if len(options.Rest) > 1 {
		dir = inWorkDir(call, options.Rest[1])
		if err := call.Host.MkdirAll(dir); err != nil {
			return failure(call, "cannot make the folder %s: %w", dir, cause(err))
		}
	}
	shell := []string{"/bin/sh", "-c", line}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/c", line}
	}
	output := newStream(call, options, "OUTPUT", event.Stdout)
	exits, err := call.Host.Run([]proc.Spec{{Args: shell, Dir: dir, Stdout: output, Stderr: output}}, 0)
	if err != nil {
		return failure(call, "cannot run %s: %w", line, err)
	}
	if output.variable != "" {
		call.Set(output.variable, strings.TrimSpace(output.kept.String()))
	}
	if variable := options.Value("RETURN_VALUE"); variable != "" {
		call.Set(variable, strconv.Itoa(exits[0].Code))
	}
	return nil
}
