package elfpaths

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
)

var errMalformed = errors.New("it is not a well-formed ELF object")

// field is where a number lies in a record. Package debug/elf tells no such places, and cannot write.
type field struct{ at, size uint64 }

// layout is the records of one class of ELF file.
type layout struct {
	fileHeaderSize, sectionHeaderSize, symbolSize, word uint64

	tableOffset, segmentCount, entrySize, sectionCount, namesIndex     field
	sectionFlags, sectionOffset, sectionSize, sectionLink, sectionInfo field
	symbolValue, symbolSection                                         field
	relocationTypeBits                                                 uint
}

var (
	layout32 = layout{
		fileHeaderSize: 52, sectionHeaderSize: 40, symbolSize: 16, word: 4,
		tableOffset: field{32, 4}, segmentCount: field{44, 2}, entrySize: field{46, 2}, sectionCount: field{48, 2}, namesIndex: field{50, 2},
		sectionFlags: field{8, 4}, sectionOffset: field{16, 4}, sectionSize: field{20, 4}, sectionLink: field{24, 4}, sectionInfo: field{28, 4},
		symbolValue: field{4, 4}, symbolSection: field{14, 2}, relocationTypeBits: 8,
	}
	layout64 = layout{
		fileHeaderSize: 64, sectionHeaderSize: 64, symbolSize: 24, word: 8,
		tableOffset: field{40, 8}, segmentCount: field{56, 2}, entrySize: field{58, 2}, sectionCount: field{60, 2}, namesIndex: field{62, 2},
		sectionFlags: field{8, 8}, sectionOffset: field{24, 8}, sectionSize: field{32, 8}, sectionLink: field{40, 4}, sectionInfo: field{44, 4},
		symbolValue: field{8, 8}, symbolSection: field{6, 2}, relocationTypeBits: 32,
	}
)

// object is a file that is being rewritten. All is read from data, and written to out.
type object struct {
	layout
	data, out []byte
	bigEndian bool
	machine   elf.Machine
	table     uint64 // the offset of the section headers
	sections  []section
	edited    []*section // in the file's order
}

type section struct {
	name       string
	kind       elf.SectionType
	flags      elf.SectionFlag
	offset     uint64
	link, info uint64
	data, out  []byte
	edits      []edit
}

func parse(data []byte) (*object, error) {
	if len(data) < int(layout64.fileHeaderSize) || !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, errors.New("it is not an ELF file")
	}
	o := &object{data: data, layout: layout64, bigEndian: elf.Data(data[elf.EI_DATA]) == elf.ELFDATA2MSB}
	if elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS32 {
		o.layout = layout32
	}
	if elf.Type(o.get(data, field{16, 2})) != elf.ET_REL || o.get(data, o.segmentCount) != 0 {
		return nil, errors.New("it is not a relocatable object")
	}
	o.machine, o.table = elf.Machine(o.get(data, field{18, 2})), o.get(data, o.tableOffset)
	first, ok := within(data, o.table, o.sectionHeaderSize)
	if !ok || o.get(data, o.entrySize) != o.sectionHeaderSize {
		return nil, errMalformed
	}
	// Numbers too large for the file's header are in that of the null section.
	count, names := o.get(data, o.sectionCount), o.get(data, o.namesIndex)
	if count == 0 {
		count = o.get(first, o.sectionSize)
	}
	if names == uint64(elf.SHN_XINDEX) {
		names = o.get(first, o.sectionLink)
	}
	if count > (uint64(len(data))-o.table)/o.sectionHeaderSize || names >= count {
		return nil, errMalformed
	}
	return o, o.readSections(count, names)
}

func (o *object) readSections(count, namesIndex uint64) error {
	o.sections = make([]section, count)
	header := func(i uint64) []byte { return o.data[o.table+i*o.sectionHeaderSize:] }
	nameTable, ok := within(o.data, o.get(header(namesIndex), o.sectionOffset), o.get(header(namesIndex), o.sectionSize))
	if !ok {
		return errMalformed
	}
	names := string(nameTable)
	for i := uint64(1); i < count; i++ {
		h := header(i)
		s := section{
			kind: elf.SectionType(o.get(h, field{4, 4})), flags: elf.SectionFlag(o.get(h, o.sectionFlags)),
			offset: o.get(h, o.sectionOffset), link: o.get(h, o.sectionLink), info: o.get(h, o.sectionInfo),
		}
		if s.kind != elf.SHT_NOBITS {
			s.data, ok = within(o.data, s.offset, o.get(h, o.sectionSize))
		}
		start := min(o.get(h, field{0, 4}), uint64(len(names)))
		length := bytes.IndexByte(nameTable[start:], 0)
		if !ok || length < 0 {
			return errMalformed
		}
		s.name = names[start:][:length]
		o.sections[i] = s
	}
	return nil
}

func within(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size], true
}

func (o *object) get(record []byte, f field) uint64 {
	b := record[f.at:]
	switch {
	case f.size == 8 && o.bigEndian:
		return binary.BigEndian.Uint64(b)
	case f.size == 8:
		return binary.LittleEndian.Uint64(b)
	case f.size == 4 && o.bigEndian:
		return uint64(binary.BigEndian.Uint32(b))
	case f.size == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case o.bigEndian:
		return uint64(binary.BigEndian.Uint16(b))
	}
	return uint64(binary.LittleEndian.Uint16(b))
}

// put writes a field of four or eight bytes.
func (o *object) put(record []byte, f field, value uint64) {
	b := record[f.at:]
	switch {
	case f.size == 8 && o.bigEndian:
		binary.BigEndian.PutUint64(b, value)
	case f.size == 8:
		binary.LittleEndian.PutUint64(b, value)
	case o.bigEndian:
		binary.BigEndian.PutUint32(b, uint32(value))
	default:
		binary.LittleEndian.PutUint32(b, uint32(value))
	}
}
