package host

import (
	"math/rand/v2"
	"strconv"
	"time"

	"ortbuild/internal/observe"
	"ortbuild/platforms"
)

// Machine tells a configuration of the computer that it runs on. What it says of the computer becomes
// an input. The clock and randomness do not: they differ every time, and no build would ever be up to date.
// They are read again when Ninja would configure again.
type Machine struct {
	*common
	inputs *inputs
}

// Now returns the present time.
func (m *Machine) Now() time.Time {
	m.inputs.noteChance()
	return time.Now()
}

// RandomSeed returns a number that nobody can foresee.
func (m *Machine) RandomSeed() int32 {
	m.inputs.noteChance()
	return rand.Int32()
}

// Processors returns how many logical processors this process may use.
func (m *Machine) Processors() int {
	count, _ := strconv.Atoi(m.property(observe.Processors))
	return count
}

// HostName returns the machine's name, or "" if it has none.
func (m *Machine) HostName() string { return m.property(observe.HostName) }

// System returns the operating system and the kind of processor.
func (m *Machine) System() platforms.Machine {
	m.property(observe.System)
	return platforms.Host()
}

func (m *Machine) property(name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inputs.noteSetting(observe.Property, name)
	return observe.PropertyValue(name)
}

// noteChance takes the lock itself.
func (in *inputs) noteChance() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.byChance = true
}
