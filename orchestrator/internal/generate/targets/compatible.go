package targets

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// agreement says how a target and its libraries settle on one value of a property.
// It is the ending of the COMPATIBLE_INTERFACE_ property that asks for that.
type agreement string

const (
	sameTruth agreement = "BOOL"
	sameText  agreement = "STRING"
	smallest  agreement = "NUMBER_MIN"
	largest   agreement = "NUMBER_MAX"
)

const positionIndependent = "POSITION_INDEPENDENT_CODE"

// agreements returns the properties on which the target's libraries ask it to agree with them.
func (u *Usage) agreements() map[string]agreement {
	t := u.t
	var found map[string]agreement
	for _, kind := range []agreement{sameTruth, sameText, smallest, largest} {
		list := "COMPATIBLE_INTERFACE_" + string(kind)
		for _, provider := range u.Providers(t.Links.Libraries(Compiling), Compiling, list) {
			for _, name := range value.Split(provider.Props.Get(list)) {
				if other := found[name]; other != "" && other != kind {
					t.p.Failf(provider.OriginOf(list), "the libraries of target %q list %s both in COMPATIBLE_INTERFACE_%s and in %s", t.Name, name, other, list)
				} else if _, builtIn := u.builtInPurpose(name); builtIn {
					t.p.Failf(provider.OriginOf(list), "target %q lists %s in %s, which is only for a project's own properties", provider.Name, name, list)
				}
				if found == nil {
					found = map[string]agreement{}
				}
				found[name] = kind
			}
		}
	}
	return found
}

// takesAgreedValues reports whether the target's libraries have a say in its properties.
func (u *Usage) takesAgreedValues() bool { return u.t.Compiles() && u.t.Type != model.ObjectLibrary }

// checkAgreements refuses libraries that ask for different values of one property.
func (u *Usage) checkAgreements() {
	if !u.takesAgreedValues() {
		return
	}
	agreements := u.agreements()
	for _, name := range slices.Sorted(maps.Keys(agreements)) {
		u.reconcile(name, agreements[name])
	}
}

// compatible returns a property that is not transitive, as a generator expression sees it.
func (u *Usage) compatible(name string) string {
	text, set := u.t.Props.Lookup(name)
	if !u.takesAgreedValues() {
		return text
	}
	kind := sameTruth
	if name != positionIndependent {
		kind = u.agreements()[name]
	}
	if kind == "" || set && (kind == sameTruth || kind == sameText) {
		return text
	}
	return u.reconcile(name, kind)
}

// noteRead remembers that a property helped to choose the libraries. If it was not set, they must not set it.
func (u *Usage) noteRead(name string) {
	if !u.t.Props.Has(name) && !slices.Contains(u.readUnset, name) {
		u.readUnset = append(u.readUnset, name)
	}
}

// reconcile combines a property with the INTERFACE_ forms of the target's libraries.
func (u *Usage) reconcile(name string, kind agreement) string {
	t := u.t
	reading := func(text string) string {
		if kind == sameTruth {
			return value.Bit(value.IsOn(text))
		}
		return text
	}
	result, set := t.Props.Lookup(name)
	result = reading(result)
	own := question{t, name}
	if slices.Contains(t.p.asked, own) {
		return result // a library's value is an expression that asks for this one
	}
	providers := u.Providers(t.Links.Libraries(Compiling), Compiling, "INTERFACE_"+name)
	t.p.asked = append(t.p.asked, own)
	for _, provider := range providers {
		wanted := reading(value.Join(Texts(provider.Usage.exports(t.Context(""), "INTERFACE_"+name))))
		used := slices.Contains(u.readUnset, name)
		if !set && !used {
			result, set = wanted, true
			continue
		}
		agreed, ok := kind.settle(result, wanted)
		if ok {
			result = agreed
			continue
		}
		problem := diag.Errorf(t.Origin, "the property %s of target %q does not match the INTERFACE_%[1]s of its dependency %[3]q", name, t.Name, provider.Name)
		if used {
			problem = problem.WithNote("it was read, and found not set, while the target's libraries were listed")
		}
		t.p.Fail(problem.WithNote("it is %q, and the dependency asks for %q", result, wanted))
	}
	t.p.asked = t.p.asked[:len(t.p.asked)-1]
	return result
}

// settle returns the value that satisfies both, if there is one.
func (kind agreement) settle(have, wanted string) (string, bool) {
	if kind == sameTruth || kind == sameText {
		return have, have == wanted
	}
	a, firstErr := strconv.ParseInt(strings.TrimSpace(have), 0, 64)
	b, secondErr := strconv.ParseInt(strings.TrimSpace(wanted), 0, 64)
	if kind == smallest && b < a || kind == largest && b > a {
		have = wanted
	}
	return have, firstErr == nil && secondErr == nil
}

// IsPositionIndependent reports whether the target's code is compiled to run at any address.
func (u *Usage) IsPositionIndependent() bool {
	if u.t.Is(model.SharedLibrary, model.ModuleLibrary) && !u.t.Props.Has(positionIndependent) {
		return true
	}
	return u.reconcile(positionIndependent, sameTruth) == "1"
}
