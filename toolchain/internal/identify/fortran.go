package identify

import (
	"debug/elf"
	"debug/macho"
	"path/filepath"
)

// fortran identifies a compiler whose preprocessor names no system and no standard.
func (s session) fortran(query Query) *Compiler {
	compiler := s.gnu(query)
	compiler.Standard, compiler.Extensions, compiler.ByteOrder = "", "", ""
	compiler.Format = formatOf(filepath.Join(s.dir, "main.out"))
	return compiler
}

// formatOf returns a program's format, or "" if it has another or is not there.
func formatOf(program string) string {
	if file, err := elf.Open(program); err == nil {
		file.Close()
		return "ELF"
	}
	if file, err := macho.Open(program); err == nil {
		file.Close()
		return "MACHO"
	}
	return ""
}
