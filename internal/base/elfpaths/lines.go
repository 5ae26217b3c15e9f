package elfpaths

import (
	"errors"
	"math"
)

// resizeLineTables corrects the two lengths of each line table that spells paths in its header, as all do before DWARF 5.
func (o *object) resizeLineTables(s *section) error {
	edits := s.edits
	for start := uint64(0); len(edits) > 0; {
		unit, header, ok := o.lineTableLengths(s.data, start)
		if !ok {
			return errors.New("a line table is malformed, or of an unknown version")
		}
		names := header.at + header.size
		for ; len(edits) > 0 && edits[0].start < o.endOf(s.data, unit); edits = edits[1:] {
			if edits[0].start < names || edits[0].end >= o.endOf(s.data, header) {
				return errors.New("a line table has a path outside its header")
			}
		}
		for _, length := range []field{unit, header} {
			at, _ := s.moved(length.at)
			end, _ := s.moved(o.endOf(s.data, length))
			o.put(s.out, field{at, length.size}, end-at-length.size)
		}
		start = o.endOf(s.data, unit)
	}
	return nil
}

// lineTableLengths finds unit_length and header_length of the table at start, and checks that both end within data.
func (o *object) lineTableLengths(data []byte, start uint64) (unit, header field, ok bool) {
	const longestStart = 4 + 8 + 2 + 2 + 8
	if _, ok := within(data, start, longestStart); !ok {
		return unit, header, false
	}
	unit = field{start, 4}
	if o.get(data, unit) == math.MaxUint32 {
		unit = field{start + 4, 8}
	}
	version := o.get(data, field{unit.at + unit.size, 2})
	header = field{unit.at + unit.size + 2, unit.size}
	if version == 5 {
		header.at += 2 // the sizes of an address and of a segment selector
	}
	size := uint64(len(data))
	ok = version >= 2 && version <= 5 && o.get(data, unit) < size && o.get(data, header) < size &&
		o.endOf(data, header) <= o.endOf(data, unit) && o.endOf(data, unit) <= size
	return unit, header, ok
}

// endOf returns the end of what a length counts, which starts after the length itself.
func (o *object) endOf(data []byte, length field) uint64 {
	return length.at + length.size + o.get(data, length)
}
