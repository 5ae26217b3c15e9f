package elfpaths

import (
	"debug/elf"
	"errors"
	"fmt"
)

var errIntoText = errors.New("a reference leads into a replaced text, or out of its section")

// Types of section that name symbols, and no place within a section.
const (
	addressSignificance elf.SectionType = 0x6fff4c03
	callGraphProfile    elf.SectionType = 0x6fff4c09
)

const withAddends = elf.SHT_RELA //nolint:misspell // ELF's name

// symbol is a place in an edited section, before and after.
type symbol struct {
	section  *section // nil for a symbol of any other section
	old, new uint64
}

// moveReferences makes the symbols and relocations follow the text that moved.
func (o *object) moveReferences() error {
	if len(o.edited) == 0 {
		return nil
	}
	table := uint64(0)
	for i := range o.sections {
		if o.sections[i].kind == elf.SHT_SYMTAB {
			if table != 0 {
				return errMalformed
			}
			table = uint64(i)
		}
	}
	if table == 0 {
		return errors.New("it has no symbols")
	}
	symbols, err := o.moveSymbols(&o.sections[table])
	for i := 0; err == nil && i < len(o.sections); i++ {
		switch s := &o.sections[i]; s.kind {
		case elf.SHT_REL, withAddends:
			err = o.moveRelocations(s, symbols)
		case elf.SHT_GROUP, elf.SHT_SYMTAB_SHNDX, addressSignificance, callGraphProfile:
		default:
			if s.link == table {
				err = fmt.Errorf("section %s refers to symbols in an unknown way", s.name)
			}
		}
	}
	return err
}

func (o *object) moveSymbols(table *section) ([]symbol, error) {
	var largeIndexes []byte
	for i := range o.sections {
		if o.sections[i].kind == elf.SHT_SYMTAB_SHNDX {
			largeIndexes = o.sections[i].data
		}
	}
	symbols := make([]symbol, uint64(len(table.data))/o.symbolSize)
	for i := range uint64(len(symbols)) {
		entry := table.data[i*o.symbolSize:]
		index := o.get(entry, o.symbolSection)
		if index == uint64(elf.SHN_XINDEX) {
			large, ok := within(largeIndexes, 4*i, 4)
			if !ok {
				return nil, errMalformed
			}
			index = o.get(large, field{0, 4})
		} else if index >= uint64(elf.SHN_LORESERVE) {
			continue
		}
		if index >= uint64(len(o.sections)) || len(o.sections[index].edits) == 0 {
			continue
		}
		home, old := &o.sections[index], o.get(entry, o.symbolValue)
		moved, ok := home.moved(old)
		if !ok {
			return nil, errIntoText
		}
		symbols[i] = symbol{home, old, moved}
		o.put(table.out[i*o.symbolSize:], o.symbolValue, moved)
	}
	return symbols, nil
}

// moveRelocations corrects those that apply to an edited section, and those that lead into one.
func (o *object) moveRelocations(list *section, symbols []symbol) error {
	placeField, infoField, addendField := field{0, o.word}, field{o.word, o.word}, field{2 * o.word, o.word}
	size := 2 * o.word
	if list.kind == withAddends {
		size += o.word
	}
	width32, width64 := absoluteRelocations(o.machine)
	if width32 == 0 {
		return fmt.Errorf("the relocations of %v are not known", o.machine)
	}
	if list.info >= uint64(len(o.sections)) || uint64(len(list.data))%size != 0 {
		return errMalformed
	}
	target := &o.sections[list.info]
	for at := uint64(0); at < uint64(len(list.data)); at += size {
		entry := list.data[at:]
		info, oldPlace := o.get(entry, infoField), o.get(entry, placeField)
		index, kind := info>>o.relocationTypeBits, info&(1<<o.relocationTypeBits-1)
		place, ok := target.moved(oldPlace)
		if !ok || index >= uint64(len(symbols)) {
			return errMalformed
		}
		if place != oldPlace {
			o.put(list.out[at:], placeField, place)
		}
		base := &symbols[index]
		if base.section == nil {
			continue
		}
		if kind != width32 && (kind != width64 || list.kind == elf.SHT_REL || kind == 0) {
			return fmt.Errorf("a relocation of type %d leads into %s", kind, base.section.name)
		}
		from, to, addend := entry, list.out[at:], addendField
		if list.kind == elf.SHT_REL { // the addend is at the place itself
			addend = field{0, 4}
			from, _ = within(target.data, oldPlace, addend.size)
			to, _ = within(target.out, place, addend.size)
			if from == nil || to == nil {
				return errMalformed
			}
		}
		moved, ok := base.section.moved(base.old + o.get(from, addend))
		if !ok {
			return errIntoText
		}
		o.put(to, addend, moved-base.new)
	}
	return nil
}

// absoluteRelocations returns a machine's types of relocation for a symbol plus an addend; zero where there is none, or none known.
func absoluteRelocations(machine elf.Machine) (width32, width64 uint64) {
	switch machine {
	case elf.EM_X86_64:
		return uint64(elf.R_X86_64_32), uint64(elf.R_X86_64_64)
	case elf.EM_AARCH64:
		return uint64(elf.R_AARCH64_ABS32), uint64(elf.R_AARCH64_ABS64)
	case elf.EM_RISCV:
		return uint64(elf.R_RISCV_32), uint64(elf.R_RISCV_64)
	case elf.EM_PPC64:
		return uint64(elf.R_PPC64_ADDR32), uint64(elf.R_PPC64_ADDR64)
	case elf.EM_S390:
		return uint64(elf.R_390_32), uint64(elf.R_390_64)
	case elf.EM_386:
		return uint64(elf.R_386_32), 0
	case elf.EM_ARM:
		return uint64(elf.R_ARM_ABS32), 0
	}
	return 0, 0
}
