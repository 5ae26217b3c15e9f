package model

// Policy is the number of a CMake policy: 77 for CMP0077.
type Policy uint8

// PolicyState is a policy's setting. An unset policy behaves as OLD.
type PolicyState uint8

// The settings of a policy.
const (
	PolicyUnset PolicyState = iota
	PolicyOld
	PolicyNew
)

// Policies is the setting of every policy at one moment. It is copied by assignment.
type Policies struct {
	states [256]PolicyState
}

// State returns a policy's setting.
func (p *Policies) State(id Policy) PolicyState { return p.states[id] }

// IsNew reports whether a policy is set to NEW.
func (p *Policies) IsNew(id Policy) bool { return p.states[id] == PolicyNew }

// Set changes a policy's setting.
func (p *Policies) Set(id Policy, state PolicyState) { p.states[id] = state }
