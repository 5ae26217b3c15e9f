package inputs

import (
	"bytes"
	"debug/elf"
	"math/bits"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

// isObject reports whether a file has the name of an object.
func isObject(file string) bool {
	return strings.HasSuffix(file, ".o") || strings.HasSuffix(file, ".obj")
}

// isSharedObject reports whether a file has the name of an ELF shared library.
func isSharedObject(file string) bool {
	return strings.HasSuffix(file, ".so") || strings.Contains(path.Base(file), ".so.")
}

// linksByInterface reports whether an action is a plain link, which takes no more of a shared library than its Interface.
func linksByInterface(a *action.Action) bool {
	if a.Kind != action.Link || a.Tool == nil || a.Tool.MSVCStyle {
		return false
	}
	return !slices.ContainsFunc(a.Commands, func(c action.Command) bool {
		return c.Step == action.Main && len(c.Args) > 0 && (c.Args[0] != a.Tool.Path || slices.ContainsFunc(c.Args, mayTakeBytes))
	})
}

// mold is a linker that copies the size of each function from a library to its user.
const mold = "mold"

// mayTakeBytes recognises the flags that embed a file or use its addresses, and those that could hide such a flag.
func mayTakeBytes(arg string) bool {
	if strings.HasPrefix(arg, "-") && strings.Contains(arg, mold) {
		return true
	}
	for flag := range strings.SplitSeq(arg, ",") {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if strings.HasPrefix(flag, "@") || strings.HasPrefix(flag, "-T") || strings.HasPrefix(flag, "-R") ||
			strings.HasPrefix(flag, "-") && slices.Contains([]string{"b", "bbinary", "format", "just-symbols", "script"}, name) {
			return true
		}
	}
	return false
}

// Interface returns a digest of all that a linker reads of a shared library: its
// name, needs, versions and symbols, but no code and no address. ok is false
// for any other file, and for processors whose linkers were not examined.
func Interface(file string) (sum digest.Digest, ok bool) {
	library, err := elf.Open(file)
	if err != nil {
		return sum, false
	}
	defer library.Close()
	symbols, err := library.DynamicSymbols()
	if err != nil || isFromMold(library) || library.Type != elf.ET_DYN || library.Class != elf.ELFCLASS64 ||
		library.Machine != elf.EM_X86_64 && library.Machine != elf.EM_AARCH64 {
		return sum, false
	}
	e := wire.NewFrame("interface 1")
	for _, field := range []uint64{uint64(library.Machine), uint64(library.Data), uint64(library.OSABI), uint64(library.ABIVersion)} {
		e.Uint(field)
	}
	if encodeTables(e, library) != nil {
		return sum, false
	}
	encodeSymbols(e, library, symbols)
	return digest.Bytes(e.Data), true
}

// isFromMold catches a mold that no flag names, such as one installed as ld.
func isFromMold(library *elf.File) bool {
	section := library.Section(".comment")
	if section == nil {
		return false
	}
	text, err := section.Data()
	return err != nil || bytes.Contains(text, []byte(mold))
}

// encodeTables adds the names, versions, properties and link-time warnings, and the dynamic entries that hold no address.
func encodeTables(e *wire.Encoder, library *elf.File) error {
	for _, section := range library.Sections {
		switch {
		case section.Name == ".note.gnu.build-id":
		case section.Name == ".dynstr", strings.HasPrefix(section.Name, ".gnu.warning"), strings.HasSuffix(section.Name, ".attributes"),
			section.Type == elf.SHT_GNU_VERSYM, section.Type == elf.SHT_GNU_VERDEF, section.Type == elf.SHT_GNU_VERNEED, section.Type == elf.SHT_NOTE:
			data, err := section.Data()
			if err != nil {
				return err
			}
			e.String(section.Name)
			e.Bytes(data)
		}
	}
	for _, tag := range []elf.DynTag{
		elf.DT_SONAME, elf.DT_NEEDED, elf.DT_RPATH, elf.DT_RUNPATH, elf.DT_FLAGS, elf.DT_FLAGS_1,
		elf.DT_AUDIT, elf.DT_DEPAUDIT, elf.DT_AUXILIARY, elf.DT_FILTER,
	} {
		values, err := library.DynValue(tag)
		if err != nil {
			return err
		}
		e.Len(len(values))
		for _, value := range values {
			e.Uint(value)
		}
	}
	return nil
}

// encodeSymbols adds the symbols in their order. A program may get its own copy of
// a variable, which takes the size, alignment, protection and aliases of the original.
func encodeSymbols(e *wire.Encoder, library *elf.File, symbols []elf.Symbol) {
	isVariable := func(s elf.Symbol) bool {
		kind := elf.ST_TYPE(s.Info)
		return s.Section != elf.SHN_UNDEF && kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC
	}
	variableAt := map[uint64]int{}
	for i, s := range symbols {
		if isVariable(s) {
			variableAt[s.Value] = i + 1
		}
	}
	for _, s := range symbols {
		e.String(s.Name)
		e.Uint(uint64(s.Info)<<8 | uint64(s.Other))
		e.Bool(s.Section == elf.SHN_UNDEF)
		if s.Section == elf.SHN_UNDEF {
			continue
		}
		e.Len(variableAt[s.Value])
		e.Bool(int(s.Section) >= len(library.Sections))
		if int(s.Section) >= len(library.Sections) { // absolute or common
			e.Uint(uint64(s.Section))
			e.Uint(s.Value)
			e.Uint(s.Size)
			continue
		}
		section := library.Sections[s.Section]
		e.Uint(uint64(section.Type))
		e.Uint(uint64(section.Flags))
		if isVariable(s) {
			e.Uint(s.Size)
			e.Uint(section.Addralign)
			e.Len(bits.TrailingZeros64(s.Value | max(section.Addralign, 1)))
			e.Bool(isReadOnly(library, s.Value))
		}
	}
}

func isReadOnly(library *elf.File, address uint64) bool {
	return slices.ContainsFunc(library.Progs, func(p *elf.Prog) bool {
		protects := p.Type == elf.PT_GNU_RELRO || p.Type == elf.PT_LOAD && p.Flags&elf.PF_W == 0
		return protects && p.Vaddr <= address && address-p.Vaddr < p.Memsz
	})
}
