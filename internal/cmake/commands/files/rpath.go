package files

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
)

// dynamicImage is an ELF file in memory, whose run path can be changed in place.
type dynamicImage struct {
	*elf.File
	data []byte
	// table and names are the dynamic section and its strings: parts of data.
	table, names []byte
	word         int
}

var errNotELF = errors.New("it is not an ELF file")

func openImage(data []byte) (*dynamicImage, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, errNotELF
	}
	image := &dynamicImage{File: file, data: data, word: 4}
	if file.Class == elf.ELFCLASS64 {
		image.word = 8
	}
	dynamic := file.SectionByType(elf.SHT_DYNAMIC)
	if dynamic == nil {
		return image, nil
	}
	inFile := func(s *elf.Section) bool {
		return s.Offset <= uint64(len(data)) && s.FileSize <= uint64(len(data))-s.Offset
	}
	if int(dynamic.Link) >= len(file.Sections) || !inFile(dynamic) || !inFile(file.Sections[dynamic.Link]) {
		return nil, errors.New("its dynamic section is damaged")
	}
	names := file.Sections[dynamic.Link]
	image.table, image.names = data[dynamic.Offset:][:dynamic.FileSize], data[names.Offset:][:names.FileSize]
	return image, nil
}

func (m *dynamicImage) number(at int) uint64 {
	if m.word == 8 {
		return m.ByteOrder.Uint64(m.table[at:])
	}
	return uint64(m.ByteOrder.Uint32(m.table[at:]))
}

// pathEntry is a DT_RPATH or a DT_RUNPATH.
type pathEntry struct {
	at   int // in the table
	text string
	room []byte // the string and the zeros after it, less one
}

func (m *dynamicImage) pathEntries() []pathEntry {
	var entries []pathEntry
	for at := 0; at+2*m.word <= len(m.table) && m.number(at) != uint64(elf.DT_NULL); at += 2 * m.word {
		tag, offset := elf.DynTag(m.number(at)), m.number(at+m.word)
		if tag != elf.DT_RPATH && tag != elf.DT_RUNPATH || offset >= uint64(len(m.names)) {
			continue
		}
		rest := m.names[offset:]
		if text, after, ended := bytes.Cut(rest, []byte{0}); ended {
			spare := len(after) - len(bytes.TrimLeft(after, "\x00"))
			entries = append(entries, pathEntry{at, string(text), rest[:len(text)+spare]})
		}
	}
	return entries
}

// rewrite gives each run path the value that change returns for it; "" removes it.
func (m *dynamicImage) rewrite(change func(old string) (string, error)) (changed bool, err error) {
	for _, entry := range slices.Backward(m.pathEntries()) {
		text, err := change(entry.text)
		switch {
		case err != nil:
			return false, err
		case len(text) > len(entry.room):
			return false, fmt.Errorf("the new run path takes %d bytes, and the file has room for %d", len(text), len(entry.room))
		case text == "":
			moved := copy(m.table[entry.at:], m.table[entry.at+2*m.word:])
			clear(m.table[entry.at+moved:])
		case text == entry.text:
			continue
		}
		clear(entry.room[copy(entry.room, text):])
		changed = true
	}
	return changed, nil
}

// findRun returns where a run of whole entries starts in a run path, or -1.
func findRun(runPath, run string) int { return strings.Index(":"+runPath+":", ":"+run+":") }

// editRunPath changes a file's run path, keeping its time. need says that it must have one.
func editRunPath(call *interp.Call, name string, need bool, change func(string) (string, error)) (changed bool, err error) {
	data, err := readAll(call, name)
	if err != nil {
		return false, err
	}
	image, err := openImage(data)
	switch {
	case errors.Is(err, errNotELF) && !need:
		return false, nil
	case err == nil && need && len(image.pathEntries()) == 0:
		err = errors.New("it has no RPATH or RUNPATH entry")
	case err == nil:
		changed, err = image.rewrite(change)
	}
	if changed {
		when, _ := call.Host.ModTime(name)
		if err = call.Host.WriteFile(name, data, 0); err == nil {
			err = call.Host.SetModTime(name, when)
		}
	}
	return changed, report(call, "", err, "change the run path of "+name)
}

func rpathChange(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Flags: "INSTALL_REMOVE_ENVIRONMENT_RPATH", Single: "FILE OLD_RPATH NEW_RPATH"}, args)
	if err != nil {
		return err
	}
	name, old, wanted := inWorkDir(call, options.Value("FILE")), options.Value("OLD_RPATH"), options.Value("NEW_RPATH")
	changed, err := editRunPath(call, name, wanted != "", func(present string) (string, error) {
		at := findRun(present, old)
		switch {
		case at < 0 && (wanted == "" || findRun(present, wanted) >= 0):
			return present, nil
		case at < 0:
			return "", fmt.Errorf("it is \"%s\", which does not hold \"%s\"", present, old)
		case options.Has("INSTALL_REMOVE_ENVIRONMENT_RPATH"):
			return strings.Trim(wanted+present[at+len(old):], ":"), nil // what the toolchain adds comes first
		}
		return strings.Trim(present[:at]+wanted+present[at+len(old):], ":"), nil
	})
	if changed && err == nil {
		call.Status("Set non-toolchain portion of runtime path of \"%s\" to \"%s\"", name, wanted)
	}
	return err
}

// rpathSet is RPATH_SET and RPATH_REMOVE.
func rpathSet(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Single: "FILE NEW_RPATH"}, args)
	if err != nil {
		return err
	}
	name, wanted := inWorkDir(call, options.Value("FILE")), options.Value("NEW_RPATH")
	changed, err := editRunPath(call, name, wanted != "", func(string) (string, error) { return wanted, nil })
	switch {
	case !changed || err != nil:
	case options.Has("NEW_RPATH"):
		call.Status("Set non-toolchain portion of runtime path of \"%s\" to \"%s\"", name, wanted)
	default:
		call.Status("Removed runtime path from \"%s\"", name)
	}
	return err
}

// rpathCheck removes an installed file that lacks the run path, so that it is installed again.
func rpathCheck(call *interp.Call, args []string) error {
	options, err := parse(call, interp.Keywords{Single: "FILE RPATH"}, args)
	if err != nil {
		return err
	}
	name, wanted := inWorkDir(call, options.Value("FILE")), options.Value("RPATH")
	data, err := call.Host.ReadFile(name)
	if err != nil {
		return nil
	}
	var entries []pathEntry
	if image, err := openImage(data); err == nil {
		entries = image.pathEntries()
	}
	if wanted == "" && len(entries) == 0 || wanted != "" && len(entries) > 0 && findRun(entries[0].text, wanted) >= 0 {
		return nil
	}
	return report(call, "", call.Host.RemoveAll(name), "remove "+name)
}

func readELF(call *interp.Call, args []string) error {
	options := interp.Keywords{Single: "RPATH RUNPATH CAPTURE_ERROR"}.Parse(args[1:])
	data, err := readAll(call, inWorkDir(call, args[0]))
	if err != nil {
		return err
	}
	image, err := openImage(data)
	if variable := options.Value("CAPTURE_ERROR"); err != nil && variable != "" {
		call.Set(variable, err.Error())
		return nil
	} else if err != nil {
		return failure(call, "cannot read %s: %w", args[0], err)
	}
	for keyword, tag := range map[string]elf.DynTag{"RPATH": elf.DT_RPATH, "RUNPATH": elf.DT_RUNPATH} {
		if found, _ := image.DynString(tag); len(found) > 0 && options.Value(keyword) != "" {
			call.Set(options.Value(keyword), strings.ReplaceAll(found[0], ":", ";"))
		}
	}
	return nil
}
