package deps

import (
	"slices"
	"strings"

	"ortbuild/internal/api/source"
)

// address returns the repository or the first URL.
func (p *Pin) address() string {
	if p.Git != "" {
		return p.Git
	}
	return p.URLs[0]
}

func (p *Pin) content() string { return strings.ToLower(p.Commit + p.SHA256) }

// sameSource reports whether two pins are for one declaration, whatever their names.
func (p *Pin) sameSource(other *Pin) bool {
	return p.address() == other.address() && p.Mark == other.Mark && p.Ref == other.Ref && p.Hash == other.Hash
}

// redact takes out of a pin that was read all that a lock file may not hold, and reports whether there was any.
func (p *Pin) redact() bool {
	before := slices.Concat([]string{p.Git}, p.URLs, p.GitConfig, p.Configurations)
	if address := p.address(); p.Mark == "" && p.Hash == "" && !source.IsCommit(p.Ref) {
		query := source.Split(address).Query
		for i, parameter := range strings.Split(query, "&") {
			if _, text, _ := strings.Cut(parameter, "="); strings.HasPrefix(text, source.Redacted) {
				p.Masked = append(p.Masked, i)
			}
		}
		p.Mark = source.Mark(address)
		if p.Masked != nil {
			p.Mark = source.QueryMark(query, p.Masked...)
		}
	}
	p.Git = source.Redact(p.Git)
	for i, address := range p.URLs {
		p.URLs[i] = source.Redact(address)
	}
	p.GitConfig = slices.DeleteFunc(p.GitConfig, func(setting string) bool { return !source.IsPlainSetting(setting) })
	for i, name := range p.Configurations {
		p.Configurations[i] = valueDigest().ReplaceAllString(name, AnyValue+"$1")
	}
	return !slices.Equal(before, slices.Concat([]string{p.Git}, p.URLs, p.GitConfig, p.Configurations))
}

// fit says how sure it is that a pin was made for spec, declared under name.
func (l *Lock) fit(pin *Pin, name string, spec source.Spec) source.Pinning {
	if (spec.Git != nil) != (pin.Git != "") || spec.Git != nil && pin.Ref != spec.Git.Ref || pin.Hash != spec.Hash.String() {
		return source.Unpinned
	}
	address := spec.Address()
	alike := pin.address() == l.portable(spec.Location())
	// The pin may be from where the path's hidden part did not come from the environment.
	unhidden := pin.address() == source.Redact(address)
	switch {
	case !alike && !unhidden:
		return source.Unpinned
	case pin.Hash != "" || source.IsCommit(pin.Ref), alike && pin.Mark == spec.Mark(), !alike && pin.Mark == source.Mark(address):
		return source.Certain
	case pin.Masked != nil && pin.Mark == source.QueryMark(source.Split(address).Query, pin.Masked...):
		return source.Likely
	case strings.EqualFold(pin.Name, name):
		return source.Doubtful
	}
	return source.Unpinned
}

// find returns the pin that fits a declaration best: the surest, and of those the one with its name.
func (l *Lock) find(name string, spec source.Spec) (best *Pin, fit source.Pinning) {
	if l == nil || spec.IsZero() {
		return nil, source.Unpinned
	}
	for _, pin := range l.Pins {
		next := l.fit(pin, name, spec)
		if next != source.Unpinned && (best == nil || next < fit || next == fit && strings.EqualFold(pin.Name, name)) {
			best, fit = pin, next
		}
	}
	return best, fit
}
