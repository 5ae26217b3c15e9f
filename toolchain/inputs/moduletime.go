package inputs

import (
	"bytes"
	"debug/elf"
	"os"

	"ortbuild/internal/actor"
)

// forgetModuleTimes makes the C++ modules that GCC has just written the same for the same interface, so that
// their users are spared. SOURCE_DATE_EPOCH would do that too, but would also change what __DATE__ gives.
func (c *call) forgetModuleTimes() error {
	for _, file := range c.action.Byproducts {
		if c.action.Additions == "" || !isModuleOfGCC(file) {
			continue
		}
		data, _ := os.ReadFile(file) // one that is missing is for its users to miss
		if !zeroTimes(notesOfModule(data)) {
			continue
		}
		if err := actor.WriteOutput(file, data); err != nil {
			return err
		}
	}
	return nil
}

// notesOfModule returns the part of a module's file that is only for people to read, or nil.
func notesOfModule(data []byte) []byte {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	notes := file.Section(".gnu.c++.README")
	if notes == nil || notes.Offset > uint64(len(data)) || notes.FileSize > uint64(len(data))-notes.Offset {
		return nil
	}
	return data[notes.Offset:][:notes.FileSize]
}

// zeroTimes overwrites the times in such notes, and reports whether there were any.
func zeroTimes(notes []byte) (found bool) {
	for note := range bytes.SplitSeq(notes, []byte{0}) {
		name, time, _ := bytes.Cut(note, []byte(": "))
		if string(name) == "buildtime" || string(name) == "localtime" {
			copy(time, bytes.Repeat([]byte("0"), len(time)))
			found = true
		}
	}
	return found
}
