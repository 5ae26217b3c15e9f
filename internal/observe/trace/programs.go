//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// execute records running a program, and the interpreters that the kernel opens for it
// without a system call. Those may be relative to the working folder.
func (r *recorder) execute(path, workingFolder string) {
	const maxDepth = 7 // a script's interpreter may be a script, up to the kernel's limit
	for range maxDepth {
		at, found := r.use(path, follow, Executed)
		if !found {
			return
		}
		info := lstat(at.real)
		if info == nil || !info.Mode().IsRegular() {
			return
		}
		if r.dropsPrivilege && isPrivileged(at.real, info) {
			r.unprivileged[at.path] = true
		}
		path = interpreter(at.real)
		if path != "" && !strings.HasPrefix(path, "/") {
			path = join(workingFolder, path)
		}
	}
}

func isPrivileged(path string, info fs.FileInfo) bool {
	_, err := unix.Getxattr(path, "security.capability", nil)
	return err == nil || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0
}

// interpreter returns what a program names after "#!" or as its ELF interpreter, or "".
func interpreter(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 256) // as much as the kernel looks at
	_, _ = file.ReadAt(head, 0)
	if line, isScript := bytes.CutPrefix(head, []byte("#!")); isScript {
		line = bytes.TrimLeft(line, " \t")
		if end := bytes.IndexAny(line, " \t\n\x00"); end >= 0 {
			return string(line[:end])
		}
		return ""
	}
	return elfInterpreter(file, head)
}

// elfInterpreter reads only the program headers, as the kernel does. elf.NewFile
// would read all the sections too, and refuse programs that have odd ones.
func elfInterpreter(file io.ReaderAt, head []byte) string {
	var header elf.Header64
	_, _ = binary.Decode(head, binary.NativeEndian, &header)
	if !bytes.HasPrefix(head, []byte(elf.ELFMAG)) || elf.Class(header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 {
		return ""
	}
	segments := make([]elf.Prog64, header.Phnum)
	_ = binary.Read(io.NewSectionReader(file, int64(header.Phoff), int64(binary.Size(segments))), binary.NativeEndian, segments)
	for _, segment := range segments {
		if elf.ProgType(segment.Type) == elf.PT_INTERP {
			name := make([]byte, min(segment.Filesz, unix.PathMax))
			_, _ = file.ReadAt(name, int64(segment.Off))
			return unix.ByteSliceToString(name)
		}
	}
	return ""
}
