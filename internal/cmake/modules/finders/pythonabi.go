package finders

import (
	"slices"

	"ortbuild/internal/cmake/value"
)

// abis returns the values of sys.abiflags that FIND_ABI allows, or nil if it is not set.
// Its elements are ON, OFF or ANY for pydebug, pymalloc, wide Unicode and, if there is a fourth, free threading.
func (p python) abis() []string {
	wanted := p.List(p.name("FIND_ABI"))
	if len(wanted) == 0 {
		return nil
	}
	wanted = append(wanted, "OFF", "OFF", "OFF")
	abis := []string{""}
	for _, flag := range []struct {
		letter string
		at     int
	}{{"t", 3}, {"d", 0}, {"m", 1}, {"u", 2}} {
		var with []string
		for _, abi := range abis {
			with = append(with, abi+flag.letter)
		}
		if choice := wanted[flag.at]; choice == "ANY" {
			abis = append(abis, with...)
		} else if value.IsOn(choice) {
			abis = with
		}
	}
	return abis
}

func (p python) suitsABI(facts *pythonFacts) bool {
	abis := p.abis()
	return abis == nil || slices.Contains(abis, facts.ABIFlags)
}

// withABIs returns names with the ending of each ABI that FIND_ABI allows; as they are if it is not set.
func (p python) withABIs(names ...string) []string {
	abis := p.abis()
	if abis == nil {
		return names
	}
	var ended []string
	for _, name := range names {
		for _, abi := range abis {
			ended = append(ended, name+abi)
		}
	}
	return ended
}
