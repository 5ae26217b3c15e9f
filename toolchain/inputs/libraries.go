package inputs

import (
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
)

// linkOf returns the link that makes a file, or nil.
func (t *tools) linkOf(file *observe.Subject) *action.Action {
	if maker := t.Maker(file); maker != nil && maker.Kind == action.Link {
		return maker
	}
	return nil
}

// indirectLibraries adds the shared libraries that a link's libraries load, against which the linker checks those.
func (c *call) indirectLibraries() {
	seen := map[*observe.Subject]bool{}
	for queue := []*action.Action{c.action}; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].Inputs {
			if isObject(name) {
				continue
			}
			file := c.View.File(name)
			link := c.linkOf(file)
			if link != nil {
				file = c.View.File(link.Outputs[0]) // from an import library or a symbolic link to the library itself
			}
			if seen[file] || link == c.action {
				continue
			}
			seen[file] = true
			if link != nil {
				queue = append(queue, link)
			}
			if isSharedObject(file.Name) {
				c.keyFile(c.consult(file))
			}
		}
	}
}

// interfaceOf returns a digest of what a linker reads of a shared library. It
// is that of all the bytes for any other file, and for one that is changing.
func (t *tools) interfaceOf(library *observe.Fact) digest.Digest {
	if known, ok := t.interfaces.Load(library); ok {
		return known.(digest.Digest)
	}
	_, before := t.View.Reobserve(library.Subject)
	sum, ok := Interface(library.Subject.Name)
	if now, after := t.View.Reobserve(library.Subject); !ok || now != library || after != before {
		return library.Bytes()
	}
	t.interfaces.Store(library, sum)
	return sum
}
