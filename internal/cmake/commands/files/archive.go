package files

import (
	"cmp"
	"io"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/archive"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
)

func archiveCreate(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{
		Flags: "VERBOSE", Single: "OUTPUT FORMAT COMPRESSION COMPRESSION_LEVEL MTIME WORKING_DIRECTORY", Multi: "PATHS",
	}, args)
	if err != nil {
		return err
	}
	if !options.Has("OUTPUT") || len(options.Values("PATHS")) == 0 {
		return failure(call, "needs an OUTPUT and PATHS")
	}
	packing := archive.Packing{Format: options.Value("FORMAT"), Compression: strings.ToLower(options.Value("COMPRESSION"))}
	if packing.Level, err = number(call, options, "COMPRESSION_LEVEL", 0); err != nil {
		return err
	}
	if options.Has("MTIME") {
		if packing.ModTime, err = archive.ParseTime(options.Value("MTIME")); err != nil {
			return err
		}
	}
	dir := inWorkDir(call, options.Value("WORKING_DIRECTORY"))
	output := under(dir, options.Value("OUTPUT"))
	needed := []string{output}
	for _, name := range options.Values("PATHS") {
		needed = append(needed, under(dir, name))
		call.Host.Glob(interp.Glob{Pattern: under(dir, name) + "/*", Recurse: true}) // a new file there is a changed input
	}
	if err := call.Host.Expose(needed...); err != nil {
		return err
	}
	members, err := archive.Collect(dir, options.Values("PATHS")...)
	if err != nil {
		return err
	}
	for _, member := range members {
		call.Host.Observe(member.Path)
		if options.Has("VERBOSE") {
			call.Emit(event.Message{Level: event.Stdout, Text: member.Name + "\n"})
		}
	}
	if err := call.Host.Protect(output); err != nil {
		return err
	}
	defer call.Host.Adopt(output)
	return archive.Create(call.Context(), output, members, packing)
}

func archiveExtract(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Flags: "LIST_ONLY VERBOSE TOUCH", Single: "INPUT DESTINATION", Multi: "PATTERNS"}, args)
	if err != nil {
		return err
	}
	if !options.Has("INPUT") {
		return failure(call, "needs an INPUT")
	}
	input, dir := inWorkDir(call, options.Value("INPUT")), call.BinaryPath(cmp.Or(options.Value("DESTINATION"), "."))
	call.Host.Observe(input)
	if err := call.Host.Expose(input, dir); err != nil {
		return err
	}
	patterns := cmpath.NewSelection(options.Values("PATTERNS"))
	var written []string
	var unsaved error
	selected := func(entry archive.Entry) bool {
		if !patterns.Selects(entry.Name) {
			return false
		}
		if options.Has("LIST_ONLY") {
			call.Emit(event.Message{Level: event.Stdout, Text: entry.Name + "\n"})
			return false
		}
		if options.Has("VERBOSE") {
			call.Emit(event.Message{Level: event.Stdout, Text: "x " + entry.Name + "\n"})
		}
		name := cmpath.Collapse(entry.Name, dir)
		if name == dir || !paths.Within(name, dir) { // Extract refuses what would leave the folder
			return true
		}
		unsaved = cmp.Or(unsaved, call.Host.Protect(name))
		if unsaved == nil {
			written = append(written, name)
		}
		return unsaved == nil
	}
	if options.Has("LIST_ONLY") {
		err = archive.Walk(input, func(entry archive.Entry, _ io.Reader) error { selected(entry); return nil })
	} else {
		err = archive.Extract(call.Context(), input, dir, archive.Options{Select: selected, Touch: options.Has("TOUCH")})
		call.Host.Adopt(written...)
	}
	return cmp.Or(unsaved, err, patterns.Missing())
}
