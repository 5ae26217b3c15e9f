package tool

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// createDefinitions writes a module definition file that exports every symbol of
// the objects, and every export of the definition files, that a list names.
func createDefinitions(in *invocation) error {
	list, err := os.ReadFile(in.path(in.args[1]))
	if err != nil {
		return err
	}
	exports := map[string]bool{}
	files := strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' || r == '\r' })
	err = in.each(files, func(path string) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if strings.HasSuffix(strings.ToLower(path), ".def") {
			addDefinitions(exports, string(data))
		} else if err := addSymbols(exports, data); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	lines := append([]string{"EXPORTS"}, slices.Sorted(maps.Keys(exports))...)
	return os.WriteFile(in.path(in.args[0]), []byte(strings.Join(lines, "\n\t")+"\n"), 0o666)
}

func addDefinitions(exports map[string]bool, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "EXPORTS"))
		if line != "" && line[0] != ';' && !strings.HasPrefix(line, "LIBRARY") {
			exports[line] = true
		}
	}
}

// coffObject is the tables of an object file, in the plain layout or that of /bigobj, which debug/pe does not read.
type coffObject struct {
	machine          uint16
	sections         []byte
	symbols, strings []byte
	symbolSize       int
}

const (
	coffSectionSize = 40
	coffExternal    = 2
	coffI386        = 0x14c
	coffExecutable  = 0x20000000
	coffWritable    = 0x80000000
)

func readCOFF(data []byte) (*coffObject, error) {
	unreadable := errors.New("not a COFF object; symbols cannot be listed from objects for link-time optimization")
	const plainHeader, bigHeader = 20, 56
	if len(data) < bigHeader {
		return nil, unreadable
	}
	u16 := func(at int) int64 { return int64(binary.LittleEndian.Uint16(data[at:])) }
	u32 := func(at int) int64 { return int64(binary.LittleEndian.Uint32(data[at:])) }
	machine, sections, table, count, size, header := u16(0), u16(2), u32(8), u32(12), int64(18), plainHeader+u16(16)
	if machine == 0 && sections == 0xffff {
		machine, sections, table, count, size, header = u16(6), u32(44), u32(48), u32(52), 20, bigHeader
	}
	end := table + count*size
	if max(end, header+sections*coffSectionSize) > int64(len(data)) || bytes.HasPrefix(data, []byte("BC")) {
		return nil, unreadable
	}
	return &coffObject{uint16(machine), data[header : header+sections*coffSectionSize], data[table:end], data[end:], int(size)}, nil
}

func (o *coffObject) name(symbol []byte) string {
	name := symbol[:8]
	if offset := int64(binary.LittleEndian.Uint32(symbol[4:])); binary.LittleEndian.Uint32(symbol) == 0 && offset < int64(len(o.strings)) {
		name = o.strings[offset:]
	}
	name, _, _ = bytes.Cut(name, []byte{0})
	// On x86 the compiler decorates C names, and the linker does so again.
	if plain, decorated := bytes.CutPrefix(name, []byte("_")); decorated && o.machine == coffI386 {
		name, _, _ = bytes.Cut(plain, []byte("@"))
	}
	return string(name)
}

func addSymbols(exports map[string]bool, data []byte) error {
	object, err := readCOFF(data)
	if err != nil {
		return err
	}
	size := object.symbolSize
	for at := 0; at < len(object.symbols); at += size * (1 + int(object.symbols[at+size-1])) {
		symbol := object.symbols[at : at+size]
		section := int(binary.LittleEndian.Uint16(symbol[12:]))
		if size > 18 {
			section = int(int32(binary.LittleEndian.Uint32(symbol[12:])))
		}
		if symbol[size-2] != coffExternal || section <= 0 || section > len(object.sections)/coffSectionSize {
			continue
		}
		name, flags := object.name(symbol), binary.LittleEndian.Uint32(object.sections[section*coffSectionSize-4:])
		switch {
		case strings.HasPrefix(name, "??_G") || strings.HasPrefix(name, "??_E") || strings.Contains(name, "."):
			// Deleting destructors and the compiler's own symbols are made anew wherever they are needed.
		case flags&coffWritable != 0:
			exports[name+" DATA"] = true
		case flags&coffExecutable != 0 || strings.HasPrefix(name, "??_7"): // code, or a table of virtual functions
			exports[name] = true
		}
	}
	return nil
}
