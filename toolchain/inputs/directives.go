package inputs

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/observe"
)

// An object may name libraries itself, as `#pragma comment(lib, ...)` has it do. That is looked into only after a link has run.

// librariesThatObjectsName returns what Microsoft's linkers read for that reason. lld also obeys such names in ELF objects, and is then observed.
func (c *call) librariesThatObjectsName() (libraries []*observe.Subject) {
	tool := c.action.Tool
	if tool == nil || !tool.MSVCStyle && !c.needs.ObeysObjects {
		return nil
	}
	var names []string
	for _, file := range c.needs.Linked {
		switch {
		case !tool.MSVCStyle:
			if c.namesLibraries(c.View.Observe(c.View.Resolve(file))) {
				c.needs.UnmodelledFiles = "its objects name libraries"
			}
		case c.Roots.Holding(file) != 0:
			data, _ := os.ReadFile(file) // the link has succeeded without it
			names = append(names, defaultLibraries(data)...)
		}
	}
	for _, name := range distinct.InPlace(names) {
		for _, dir := range c.needs.LibraryDirs {
			if file := Absolute(dir, name); observe.Stat(file).Kind.IsFile() {
				libraries = append(libraries, c.View.Resolve(file))
				break
			}
		}
	}
	return libraries
}

// defaultLibraries returns the files that the /DEFAULTLIB directives of a COFF object or archive name.
func defaultLibraries(data []byte) (names []string) {
	for _, rest := range bytes.Split(data, []byte("/DEFAULTLIB:"))[1:] {
		ends := " \x00"
		if bytes.HasPrefix(rest, []byte(`"`)) {
			rest, ends = rest[1:], `"`
		}
		name := string(rest[:max(bytes.IndexAny(rest[:min(len(rest), 1024)], ends), 0)])
		if !strings.HasSuffix(strings.ToLower(name), ".lib") {
			name += ".lib"
		}
		names = append(names, name)
	}
	return names
}

// namesLibraries reports whether an ELF object, or one in an archive, has a section that lists libraries.
func (t *tools) namesLibraries(f *observe.Fact) bool {
	if known, ok := t.naming.Load(f); ok {
		return known.(bool)
	}
	file, err := os.Open(f.Subject.Name)
	if err != nil {
		return false
	}
	defer file.Close()
	names := slices.ContainsFunc(memberOffsets(file), func(offset int64) bool { return listsLibraries(file, offset) })
	t.naming.Store(f, names)
	return names
}

// memberOffsets returns where the members of an archive start, or 0 for any other file.
func memberOffsets(file io.ReaderAt) (offsets []int64) {
	const magic, headerSize = "!<arch>\n", 60
	header := make([]byte, headerSize)
	if _, err := file.ReadAt(header[:len(magic)], 0); err != nil || string(header[:len(magic)]) != magic {
		return []int64{0}
	}
	for at := int64(len(magic)); ; {
		_, readErr := file.ReadAt(header, at)
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 40)
		if readErr != nil || err != nil {
			return offsets
		}
		offsets, at = append(offsets, at+headerSize), at+headerSize+int64(size+size%2)
	}
}

// listsLibraries reads the types of the sections and nothing else, which package elf cannot.
func listsLibraries(file io.ReaderAt, start int64) bool {
	const dependentLibraries = 0x6fff4c04
	header := make([]byte, 64)
	if _, err := file.ReadAt(header, start); err != nil || string(header[:4]) != elf.ELFMAG {
		return false
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(header[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	table, size, count := int64(order.Uint64(header[40:])), 64, int(order.Uint16(header[60:]))
	if elf.Class(header[elf.EI_CLASS]) == elf.ELFCLASS32 {
		table, size, count = int64(order.Uint32(header[32:])), 40, int(order.Uint16(header[48:]))
	}
	if count == 0 { // too many sections for that field
		return table != 0
	}
	sections := make([]byte, size*count)
	if _, err := file.ReadAt(sections, start+table); err != nil {
		return false
	}
	for section := range slices.Chunk(sections, size) {
		if order.Uint32(section[4:]) == dependentLibraries {
			return true
		}
	}
	return false
}
