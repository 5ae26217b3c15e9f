package files

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
)

const plainFileMode = 0o644

func configureFile(call *interp.Call) error {
	if len(call.Args) < 2 {
		return failure(call, "needs an input and an output")
	}
	options := interp.Keywords{
		Flags:  "COPYONLY ESCAPE_QUOTES @ONLY IMMEDIATE NO_SOURCE_PERMISSIONS USE_SOURCE_PERMISSIONS",
		Single: "NEWLINE_STYLE", Multi: "FILE_PERMISSIONS",
	}.Parse(call.Args[2:])
	if len(options.Rest) > 0 {
		call.AuthorWarnf("configure_file() ignores the unknown arguments %s", strings.Join(options.Rest, " "))
	}
	input, output := call.InputPath(call.Args[0]), call.BinaryPath(call.Args[1])
	call.Host.DependOn(input, false)
	if isFolderAlready(call, output) {
		output += "/" + path.Base(input)
	}
	if err := checkWritable(call, output); err != nil {
		return err
	}
	info, exists := call.Host.Stat(input)
	standardText, standard := call.StandardFile(input)
	if standard {
		info.Mode = plainFileMode
	} else if !exists {
		return failure(call, "cannot find %s", input)
	}
	if info.Mode.IsDir() {
		return failure(call, "needs a file, but %s is a folder", input)
	}
	mode, err := outputMode(call, options, info.Mode)
	if err != nil {
		return err
	}
	newline, err := newlineStyle(call, options)
	if err != nil {
		return err
	}
	if options.Has("COPYONLY") {
		if newline != "" {
			return failure(call, "cannot take both COPYONLY and NEWLINE_STYLE")
		}
		if standard {
			return report(call, "", call.Host.WriteFile(output, []byte(standardText), mode), "write "+output)
		}
		return report(call, "", call.Host.CopyFile(input, output, mode), "copy "+input+" to "+output)
	}
	template, err := readAll(call, input)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(template, []byte("\xff\xfe")) || bytes.HasPrefix(template, []byte("\xfe\xff")) || bytes.HasPrefix(template, []byte("\x00\x00\xfe\xff")) {
		return failure(call, "needs UTF-8, but %s starts with the mark of another encoding", input)
	}
	if len(template) > 0 && template[len(template)-1] != '\n' {
		template = append(template, '\n')
	}
	return writeConfigured(call, output, template, options, newline, mode)
}

func configureContent(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Flags: "ESCAPE_QUOTES @ONLY", Single: "OUTPUT CONTENT NEWLINE_STYLE"}, args)
	if err != nil {
		return err
	}
	if !options.Has("OUTPUT") || !options.Has("CONTENT") {
		return failure(call, "needs both OUTPUT and CONTENT")
	}
	if strings.ContainsAny(options.Value("OUTPUT"), "<>") {
		return failure(call, "takes no generator expression in OUTPUT").WithHint("file(GENERATE) does")
	}
	newline, err := newlineStyle(call, options)
	if err != nil {
		return err
	}
	if err := checkWritable(call, call.BinaryPath(options.Value("OUTPUT"))); err != nil {
		return err
	}
	content := options.Value("CONTENT")
	if newline != "" && content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return writeConfigured(call, call.BinaryPath(options.Value("OUTPUT")), []byte(content), options, newline, 0)
}

func writeConfigured(call *interp.Call, output string, template []byte, options interp.Parsed, newline string, mode fs.FileMode) error {
	text, err := call.ConfigureText(strings.ReplaceAll(string(template), "\r\n", "\n"), options.Has("@ONLY"), options.Has("ESCAPE_QUOTES"))
	if err != nil {
		return err
	}
	if newline == "\r\n" {
		text = strings.ReplaceAll(text, "\n", newline)
	}
	return report(call, "", call.Host.WriteFile(output, []byte(text), mode), "write "+output)
}

// newlineStyle returns the line ending that NEWLINE_STYLE asks for, or "".
func newlineStyle(call *interp.Call, options interp.Parsed) (string, error) {
	switch style := options.Value("NEWLINE_STYLE"); {
	case !options.Has("NEWLINE_STYLE"):
		return "", nil
	case style == "UNIX" || style == "LF":
		return "\n", nil
	case style == "DOS" || style == "WIN32" || style == "CRLF":
		return "\r\n", nil
	default:
		return "", failure(call, "needs UNIX, LF, DOS, WIN32 or CRLF after NEWLINE_STYLE, not \"%s\"", style)
	}
}

// outputMode returns the permissions of a file that is made from one with sourceMode.
func outputMode(call *interp.Call, options interp.Parsed, sourceMode fs.FileMode) (fs.FileMode, error) {
	plain, explicit := options.Has("NO_SOURCE_PERMISSIONS"), options.Has("FILE_PERMISSIONS")
	switch {
	case plain && explicit || options.Has("USE_SOURCE_PERMISSIONS") && (plain || explicit):
		return 0, failure(call, "takes only one of NO_SOURCE_PERMISSIONS, USE_SOURCE_PERMISSIONS and FILE_PERMISSIONS")
	case plain:
		return plainFileMode, nil
	case explicit && len(options.Values("FILE_PERMISSIONS")) == 0:
		return 0, failure(call, "needs permissions after FILE_PERMISSIONS")
	case explicit:
		return permissions(call, options.Values("FILE_PERMISSIONS"))
	}
	return sourceMode, nil
}

func generate(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{
		Flags:  "NO_SOURCE_PERMISSIONS USE_SOURCE_PERMISSIONS",
		Single: "OUTPUT INPUT CONTENT CONDITION TARGET NEWLINE_STYLE", Multi: "FILE_PERMISSIONS",
	}, args)
	if err != nil {
		return err
	}
	if len(args) < 4 || args[0] != "OUTPUT" || args[2] != "INPUT" && args[2] != "CONTENT" {
		return failure(call, "needs OUTPUT, and after it either INPUT or CONTENT")
	}
	if options.Has("CONDITION") && options.Value("CONDITION") == "" {
		return failure(call, "needs a CONDITION that is not empty")
	}
	if options.Has("USE_SOURCE_PERMISSIONS") && !options.Has("INPUT") {
		return failure(call, "takes USE_SOURCE_PERMISSIONS only with INPUT")
	}
	generated := &model.GeneratedFile{
		Dir: call.Dir(), Origin: call.Origin(), Output: options.Value("OUTPUT"), Content: options.Value("CONTENT"),
		Condition: options.Value("CONDITION"), Target: options.Value("TARGET"),
	}
	if generated.Newline, err = newlineStyle(call, options); err != nil {
		return err
	}
	finish := func(sourceMode fs.FileMode) error {
		mode, err := outputMode(call, options, sourceMode)
		generated.Mode = uint32(mode)
		return err
	}
	if err := finish(0); err != nil {
		return err
	}
	call.Project.Generated = append(call.Project.Generated, generated)
	if args[2] != "INPUT" || call.ScriptMode() {
		return nil
	}
	// The input is read when configuring ends: later commands may still write it.
	input := call.InputPath(options.Value("INPUT"))
	call.AtDirectoryEnd(call.Project.Top(), func() error {
		content, err := call.Host.ReadFile(input)
		if err != nil {
			problem := failure(call, "cannot read %s: %w", input, cause(err))
			problem.Origin = generated.Origin
			return problem
		}
		generated.Content = strings.ReplaceAll(string(content), "\r\n", "\n")
		if generated.Content != "" && !strings.HasSuffix(generated.Content, "\n") {
			generated.Content += "\n"
		}
		info, _ := call.Host.Stat(input)
		return finish(info.Mode)
	})
	return nil
}
