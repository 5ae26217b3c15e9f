package nvcc

import (
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
)

// The module id is in the names of a source's internal kernels and variables, some of which
// are global symbols, so no two objects of a program may have the same. nvcc makes it of a hash of the
// source's path and of the first external definition; in a source that has none, and for relocatable
// device code, of a random number.

// standInSeed shows in a dry run where a seed goes.
const standInSeed = "1414213562"

// choosesSeed reports whether that number is ours to choose.
func (c *Compile) choosesSeed() bool { return c.given("-frandom-seed --frandom-seed") == "" }

func seedOf(texts ...string) string {
	sum := digest.Strings(texts...)
	return strconv.FormatUint(uint64(binary.LittleEndian.Uint32(sum[:])), 10)
}

// flagsForCode returns the flags that cicc has for every architecture, without the values that follow them.
func (l *listing) flagsForCode() (flags string) {
	if i := slices.IndexFunc(l.steps, func(s *step) bool { return s.kind == cicc }); i >= 0 {
		for _, w := range l.steps[i].words {
			if w.role == plain && strings.HasPrefix(w.text, "-") {
				flags += w.text + " "
			}
		}
	}
	return flags
}

// setModuleID changes the arguments that the id is made of. text is the step's source, free of the roots.
func (l *listing) setModuleID(s *step, text []byte) error {
	object := l.Roots.Abstract(l.Outputs[0])
	if i := s.value("--frandom-seed"); i > 0 && l.choosesSeed() {
		// The object's name tells apart two compiles of a source in one build, and the rest those of two builds.
		s.words[i].text = seedOf(object, digest.Bytes(text).String(), l.codeFlags)
		for _, file := range s.files(input) { // another step has made the id
			id, err := os.ReadFile(l.absolute(file))
			if err != nil {
				return err
			}
			s.words[i].text = seedOf(string(id))
		}
	}
	i := s.value("--orig_src_path_name")
	if i == 0 || !l.Relocatable || l.holdsFolder {
		return nil
	}
	// A relative path alone would be the same in another project.
	source := s.words[i].text
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	relative := actor.Roots{Source: ".", Build: "."}.Concrete(l.Roots.Abstract(source))
	s.words[i].text = digest.Strings(object, string(content)).String()[:16] + "/" + relative
	return nil
}
