// Package elfpaths replaces folders in the debug information of an ELF object.
//
// DWARF keeps paths in its string sections and in the headers of its line
// tables. In an object that is not linked yet, every reference to a place in
// those sections is a relocation, so their text can change length without any
// entry of the debug information being decoded.
package elfpaths

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Replacement is a text to find and the text to put in its place. Neither holds a NUL.
type Replacement struct{ Old, New string }

// Rewrite returns a copy of a relocatable object with every Old replaced by
// its New. It fails unless it can tell that none is left: when one lies outside
// the paths of the debug information, or the object has a part that may hold
// one unseen. The result depends only on the arguments.
func Rewrite(data []byte, replacements []Replacement) ([]byte, error) {
	o, err := parse(data)
	if err != nil {
		return nil, err
	}
	if err := o.checkTransparent(); err != nil {
		return nil, err
	}
	if err := o.planEdits(replacements); err != nil {
		return nil, err
	}
	if err := o.splice(); err != nil {
		return nil, err
	}
	for _, s := range o.edited {
		if s.name == lineTables {
			if err := o.resizeLineTables(s); err != nil {
				return nil, err
			}
		}
	}
	if err := o.moveReferences(); err != nil {
		return nil, err
	}
	return o.out, nil
}

const lineTables = ".debug_line"

// checkTransparent refuses an object that keeps debug information where no search finds its text.
func (o *object) checkTransparent() error {
	encoded := []string{".zdebug", ".gnu.lto_", ".gnu.debuglto_", ".llvmbc", ".llvm.lto", ".llvm.offloading", ".hip_fatbin"}
	for i := range o.sections {
		s := &o.sections[i]
		switch {
		case s.flags&elf.SHF_COMPRESSED != 0, slices.ContainsFunc(encoded, func(prefix string) bool { return strings.HasPrefix(s.name, prefix) }):
			return fmt.Errorf("section %s is compressed or holds intermediate code", s.name)
		case strings.HasSuffix(s.name, ".dwo"), s.name == ".debug_str" && bytes.Contains(s.data, []byte(".dwo\x00")):
			return errors.New("its debug information is split")
		}
	}
	return nil
}

// edit is one replacement in a section.
type edit struct {
	start, end uint64 // of the old text
	text       string
	growth     int64 // of the section, by this edit and those before it
}

// planEdits gives each occurrence of an old text to the section that holds it.
func (o *object) planEdits(replacements []Replacement) error {
	var found []edit
	for _, r := range replacements {
		if r.Old == "" || strings.Contains(r.Old+r.New, "\x00") {
			return fmt.Errorf("cannot replace %q by %q", r.Old, r.New)
		}
		for from := 0; ; {
			i := bytes.Index(o.data[from:], []byte(r.Old))
			if i < 0 {
				break
			}
			from += i + len(r.Old)
			found = append(found, edit{start: uint64(from - len(r.Old)), end: uint64(from), text: r.New})
		}
	}
	slices.SortFunc(found, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	hashesNames := slices.ContainsFunc(o.sections, func(s section) bool { return s.name == ".debug_names" || s.name == ".apple_names" })
	var s *section
	for i, e := range found {
		if i > 0 && e.start < found[i-1].end {
			return errors.New("two texts to replace overlap")
		}
		if s == nil || !s.holds(e) {
			s = o.editableSection(e)
			if s == nil {
				return fmt.Errorf("%s occurs outside the paths of its debug information", o.data[e.start:e.end])
			}
			o.edited = append(o.edited, s)
		}
		e.start, e.end = e.start-s.offset, e.end-s.offset
		if hashesNames && s.name == ".debug_str" && e.start > 0 && s.data[e.start-1] != 0 {
			return errors.New("a path is part of a name in a hashed index")
		}
		e.growth = s.growth() + int64(len(e.text)) - int64(e.end-e.start)
		s.edits = append(s.edits, e)
	}
	return nil
}

func (o *object) editableSection(e edit) *section {
	for i := range o.sections {
		s := &o.sections[i]
		named := s.name == ".debug_str" || s.name == ".debug_line_str" || s.name == lineTables
		if named && s.kind == elf.SHT_PROGBITS && s.flags&elf.SHF_ALLOC == 0 && s.holds(e) {
			return s
		}
	}
	return nil
}

// holds reports whether an edit, given by offsets in the file, lies in the section.
func (s *section) holds(e edit) bool {
	return s.offset <= e.start && e.end <= s.offset+uint64(len(s.data))
}

func (s *section) growth() int64 {
	if len(s.edits) == 0 {
		return 0
	}
	return s.edits[len(s.edits)-1].growth
}

// moved returns where a place in the section is after its edits; false for one outside the section or within a replaced text.
func (s *section) moved(offset uint64) (uint64, bool) {
	before, after := 0, len(s.edits) // ends as the number of edits that start before offset
	for before < after {
		if middle := (before + after) / 2; s.edits[middle].start < offset {
			before = middle + 1
		} else {
			after = middle
		}
	}
	if before == 0 {
		return offset, true
	}
	last := &s.edits[before-1]
	return offset + uint64(last.growth), last.end <= offset && offset <= uint64(len(s.data))
}

// padding follows an edited section, so that what comes after it stays aligned in the file.
func (s *section) padding() int64 {
	const alignment = 64
	return -s.growth() & (alignment - 1)
}

// splice copies the file with the edits made, and gives the section headers the new places and sizes.
func (o *object) splice() error {
	size := int64(len(o.data))
	for _, s := range o.edited {
		if o.overlapsOthers(s) {
			return errMalformed
		}
		size += s.growth() + s.padding()
	}
	o.out = make([]byte, 0, size)
	var copied uint64
	for _, s := range o.edited {
		for _, e := range s.edits {
			o.out = append(append(o.out, o.data[copied:s.offset+e.start]...), e.text...)
			copied = s.offset + e.end
		}
		end := s.offset + uint64(len(s.data))
		o.out = append(append(o.out, o.data[copied:end]...), make([]byte, s.padding())...)
		copied = end
	}
	o.out = append(o.out, o.data[copied:]...)

	table := o.movedInFile(o.table)
	o.put(o.out, o.tableOffset, table)
	for i := 1; i < len(o.sections); i++ {
		s, header := &o.sections[i], o.out[table+uint64(i)*o.sectionHeaderSize:]
		offset := o.movedInFile(s.offset)
		o.put(header, o.sectionOffset, offset)
		if len(s.data) > 0 {
			s.out = o.out[offset:][:int64(len(s.data))+s.growth()]
			o.put(header, o.sectionSize, uint64(len(s.out)))
		}
	}
	return nil
}

func (o *object) overlapsOthers(s *section) bool {
	overlaps := func(start, size uint64) bool {
		return size > 0 && start < s.offset+uint64(len(s.data)) && s.offset < start+size
	}
	for i := range o.sections {
		if other := &o.sections[i]; other != s && overlaps(other.offset, uint64(len(other.data))) {
			return true
		}
	}
	return overlaps(0, o.fileHeaderSize) || overlaps(o.table, uint64(len(o.sections))*o.sectionHeaderSize)
}

func (o *object) movedInFile(offset uint64) uint64 {
	moved := offset
	for _, s := range o.edited {
		if offset >= s.offset+uint64(len(s.data)) {
			moved += uint64(s.growth() + s.padding())
		}
	}
	return moved
}
