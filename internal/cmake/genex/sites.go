package genex

import (
	"cmp"
	"errors"
)

// restriction returns an error if an expression with count arguments has no meaning where it stands.
type restriction func(ctx *Context, count int) error

// only returns fn, refused wherever allowed says so.
func (fn function) only(allowed restriction) function {
	fn.allowed = allowed
	return fn
}

func unless(holds bool, reason string) error {
	if holds {
		return nil
	}
	return errors.New(reason)
}

func outermost(ctx *Context, _ int) error {
	return unless(ctx.calls == 1, "it may not stand inside another expression")
}

func inTarget(ctx *Context, _ int) error {
	return unless(ctx.Head != nil, "it needs a target, so it may be used only in a target's properties and build events, and in file(GENERATE) with TARGET")
}

func withLanguage(ctx *Context, _ int) error {
	return unless(ctx.Language != "" || ctx.Site == CompileSettings,
		"it may be used only in include directories, compile definitions and options, link options, and file(GENERATE)")
}

func inTargetWithLanguage(ctx *Context, count int) error {
	return cmp.Or(inTarget(ctx, count), withLanguage(ctx, count))
}

func inLink(ctx *Context, _ int) error {
	return unless(ctx.Site != Elsewhere && ctx.Site != CompileSettings,
		"it may be used only in a target's link libraries, options, directories and dependencies")
}

// inLinkLanguageQuery keeps the language out of the names of libraries, since those decide it.
func inLinkLanguageQuery(ctx *Context, count int) error {
	if count == 0 && ctx.Site.ListsLibraries() {
		return errors.New("among link libraries it needs a language to compare with, as in $<LINK_LANGUAGE:CXX>")
	}
	return inLink(ctx, count)
}

func inLinkOptions(ctx *Context, _ int) error {
	return unless(ctx.Site == LinkOptions, "it may be used only in a target's link options")
}

func inLibraries(ctx *Context, _ int) error {
	return unless(ctx.Site == Libraries, "it may be used only in LINK_LIBRARIES, INTERFACE_LINK_LIBRARIES and INTERFACE_LINK_LIBRARIES_DIRECT")
}
