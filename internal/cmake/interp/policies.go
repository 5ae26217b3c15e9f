package interp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// LastPolicy is the newest policy of Version.
const LastPolicy model.Policy = 180

// policyReleases gives the newest policy of each release that brought any.
var policyReleases = [...]struct {
	version string
	last    model.Policy
}{
	{"2.6.0", 7}, {"2.6.1", 8}, {"2.6.2", 9}, {"2.6.3", 11}, {"2.8.0", 14}, {"2.8.1", 15}, {"2.8.3", 16},
	{"2.8.4", 17}, {"2.8.9", 18}, {"2.8.11", 20}, {"2.8.12", 23}, {"3.0", 50}, {"3.1", 54}, {"3.2", 56},
	{"3.3", 63}, {"3.4", 65}, {"3.7", 66}, {"3.8", 67}, {"3.9", 69}, {"3.10", 71}, {"3.11", 72}, {"3.12", 75},
	{"3.13", 81}, {"3.14", 88}, {"3.15", 94}, {"3.16", 97}, {"3.17", 102}, {"3.18", 108}, {"3.19", 114},
	{"3.20", 120}, {"3.21", 126}, {"3.22", 128}, {"3.23", 129}, {"3.24", 139}, {"3.25", 142}, {"3.26", 143},
	{"3.27", 151}, {"3.28", 155}, {"3.29", 161}, {"3.30", 170}, {"3.31", LastPolicy},
}

// PolicyName returns a name such as CMP0077.
func PolicyName(id model.Policy) string { return "CMP" + strconv.Itoa(10000 + int(id))[1:] }

// ParsePolicy returns the policy of a name such as CMP0077, if Version has it.
func ParsePolicy(name string) (model.Policy, bool) {
	digits, ok := strings.CutPrefix(name, "CMP")
	number, err := strconv.ParseUint(digits, 10, 8)
	return model.Policy(number), ok && len(digits) == 4 && err == nil && number <= uint64(LastPolicy)
}

// policyStack is the stack of cmake_policy(PUSH), files and calls.
type policyStack struct {
	stack   *callStack
	entries []policyEntry
	floor   int // how many entries cmake_policy(POP) may not remove
}

type policyEntry struct {
	settings model.Policies
	// porous entries, those of functions and macros, pass changes on to the entry below.
	porous bool
}

// enterPolicies starts a file or a call, with an entry of its own unless settings is nil. It returns the state to go back to.
func (p *policyStack) enterPolicies(settings *model.Policies, porous bool) policyMark {
	mark := policyMark{size: len(p.entries), floor: p.floor}
	if settings != nil {
		p.entries = append(p.entries, policyEntry{*settings, porous})
	}
	p.floor = len(p.entries)
	return mark
}

// policyMark is a state of the stack to go back to.
type policyMark struct{ size, floor int }

// leavePolicies ends what enterPolicies started, whose code ended with err.
func (p *policyStack) leavePolicies(mark policyMark, err error) error {
	balanced := len(p.entries) == p.floor
	p.entries, p.floor = p.entries[:mark.size], mark.floor
	if !balanced && (err == nil || isJump(err)) {
		return p.stack.Errorf("a cmake_policy(PUSH) has no cmake_policy(POP) in the same file or function")
	}
	return err
}

// InPolicyScope runs body so that its changes to policies end with it.
func (p *policyStack) InPolicyScope(body func() error) error {
	mark := p.enterPolicies(p.Policies(), false)
	return p.leavePolicies(mark, body())
}

// Policies returns the present settings. The result is only to be read, or copied.
func (p *policyStack) Policies() *model.Policies {
	return &p.entries[len(p.entries)-1].settings
}

// SetPolicy is cmake_policy(SET).
func (p *policyStack) SetPolicy(id model.Policy, state model.PolicyState) {
	for i := len(p.entries) - 1; ; i-- {
		entry := &p.entries[i]
		entry.settings.Set(id, state)
		if !entry.porous {
			return
		}
	}
}

// PushPolicies is cmake_policy(PUSH).
func (p *policyStack) PushPolicies() error {
	if len(p.entries)-p.floor == maxNesting {
		return fmt.Errorf("it is nested more than %d deep", maxNesting)
	}
	p.entries = append(p.entries, policyEntry{settings: *p.Policies()})
	return nil
}

// PopPolicies is cmake_policy(POP).
func (p *policyStack) PopPolicies() error {
	if len(p.entries) == p.floor {
		return errors.New("POP has no PUSH in the same file or function")
	}
	p.entries = p.entries[:len(p.entries)-1]
	return nil
}

// SetPolicyVersion makes NEW the policies that a release knew, and gives the
// later ones their CMAKE_POLICY_DEFAULT_CMPNNNN, or else no setting.
func (in *Interp) SetPolicyVersion(version string) error {
	known := -1
	for _, release := range policyReleases {
		if value.CompareVersions(release.version, version) <= 0 {
			known = int(release.last)
		}
	}
	for id := range LastPolicy + 1 {
		state := model.PolicyNew
		if int(id) > known {
			name := "CMAKE_POLICY_DEFAULT_" + PolicyName(id)
			switch text := in.Get(name); text {
			case "":
				state = model.PolicyUnset
			case "OLD":
				state = model.PolicyOld
			case "NEW":
			default:
				return fmt.Errorf("%s is \"%s\", but must be NEW, OLD or empty", name, text)
			}
		}
		in.SetPolicy(id, state)
	}
	return nil
}

// OuterPolicies returns the settings of the code that called the running function, macro or file.
func (p *policyStack) OuterPolicies() *model.Policies {
	return &p.entries[max(len(p.entries)-2, 0)].settings
}
