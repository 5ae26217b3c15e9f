package genex

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

var errNoTargets = errors.New("targets cannot be asked about here")

// addTargets adds the questions about targets and their properties.
func addTargets(t table) {
	t["TARGET_NAME"] = function{min: 1, max: 1, rest: true, lazy: func(ctx *Context, args []sequence) (string, error) {
		if slices.ContainsFunc(args[0], func(n node) bool { return n.expr }) {
			return "", errors.New("the name must be written out, with no expression in it")
		}
		return ctx.sequence(args[0])
	}}
	t["TARGET_EXISTS"] = existence(func(_ string, exists bool) string { return value.Bit(exists) })
	t["TARGET_NAME_IF_EXISTS"] = existence(func(name string, exists bool) string {
		if exists {
			return name
		}
		return ""
	})
	t["TARGET_PROPERTY"] = function{min: 1, max: 2, eager: targetProperty}
	t["TARGET_POLICY"] = function{min: 1, max: 1, eager: targetPolicy}
	t["GENEX_EVAL"] = function{min: 1, max: 1, rest: true, eager: func(ctx *Context, args []string) (string, error) {
		return Eval(*ctx, args[0])
	}}
	t["TARGET_GENEX_EVAL"] = function{min: 2, max: 2, rest: true, eager: func(ctx *Context, args []string) (string, error) {
		target, err := ctx.target(args[0])
		if err != nil {
			return "", err
		}
		inner := *ctx
		inner.Head, inner.Current = target, target
		return Eval(inner, args[1])
	}}
	t["TARGET_OBJECTS"] = ofTarget(func(ctx *Context, target *model.Target) (string, error) {
		if !target.HasArtifact() && target.Type != model.ObjectLibrary {
			return "", fmt.Errorf("target %q is of type %s and has no object files", target.Name, target.Type)
		}
		ctx.dependOn(target)
		objects, err := ctx.Resolver.Objects(target)
		return value.Join(objects), err
	})
	t["TARGET_RUNTIME_DLLS"] = runtimeDLLs(func(dll string) string { return dll })
	t["TARGET_RUNTIME_DLL_DIRS"] = runtimeDLLs(path.Dir)
}

func (ctx *Context) target(name string) (*model.Target, error) {
	if ctx.Dir == nil || ctx.Resolver == nil {
		return nil, errNoTargets
	}
	if target := ctx.Dir.FindTarget(name); target != nil {
		return target, nil
	}
	// An imported target's interface may name others that only its own directory, or the consumer's, sees.
	for _, owner := range []*model.Target{ctx.Current, ctx.Head} {
		if owner != nil && owner.Dir.FindTarget(name) != nil {
			return owner.Dir.FindTarget(name), nil
		}
	}
	if near := diag.Nearest(name, ctx.Dir.TargetNames()); near != "" {
		return nil, fmt.Errorf("there is no target %q; did you mean %q?", name, near)
	}
	return nil, fmt.Errorf("there is no target %q", name)
}

func (ctx *Context) dependOn(target *model.Target) {
	if ctx.Usage != nil && !slices.Contains(ctx.Usage.Targets, target) {
		ctx.Usage.Targets = append(ctx.Usage.Targets, target)
	}
}

// ofTarget returns a function whose one argument names a target.
func ofTarget(compute func(ctx *Context, target *model.Target) (string, error)) function {
	return function{min: 1, max: 1, eager: func(ctx *Context, args []string) (string, error) {
		target, err := ctx.target(args[0])
		if err != nil {
			return "", err
		}
		return compute(ctx, target)
	}}
}

func existence(answer func(name string, exists bool) string) function {
	return function{min: 1, max: 1, eager: func(ctx *Context, args []string) (string, error) {
		if !model.IsTargetName(args[0]) {
			return "", fmt.Errorf("%q cannot be the name of a target", args[0])
		}
		return answer(args[0], ctx.Dir != nil && ctx.consumerDir().FindTarget(args[0]) != nil), nil
	}}
}

func targetProperty(ctx *Context, args []string) (string, error) {
	name, target := args[len(args)-1], ctx.Head
	if name == "" {
		return "", errors.New("the name of the property is empty")
	}
	if len(args) == 1 {
		ctx.dependOnHead()
		if target == nil || ctx.Resolver == nil {
			return "", errors.New("no target is being built here; use $<TARGET_PROPERTY:target,property>")
		}
	} else {
		var err error
		if target, err = ctx.target(args[0]); err != nil {
			return "", err
		}
		if text, ok := model.AliasProperty(args[0], target, name); ok {
			return text, nil
		}
	}
	if text, ok := target.Computed(name); ok {
		return text, nil
	}
	return ctx.Resolver.Property(*ctx, target, name)
}

func targetPolicy(ctx *Context, args []string) (string, error) {
	if ctx.Head == nil {
		return "", errors.New("it may be used only for a target that is built")
	}
	ctx.dependOnHead()
	number, err := strconv.ParseUint(strings.TrimPrefix(args[0], "CMP"), 10, 8)
	if err != nil || len(args[0]) != len("CMP0000") {
		return "", fmt.Errorf("%q is not a policy", args[0])
	}
	return value.Bit(ctx.Head.Policies.IsNew(model.Policy(number))), nil
}

func runtimeDLLs(part func(dll string) string) function {
	return ofTarget(func(ctx *Context, target *model.Target) (string, error) {
		if !target.HasArtifact() || target.Type == model.StaticLibrary {
			return "", fmt.Errorf("target %q is no executable, shared library or module", target.Name)
		}
		if ctx.Site.ListsLibraries() && target == ctx.Head {
			return "", errors.New("it depends on what the target links, so it cannot be used among its link libraries")
		}
		dlls, err := ctx.Resolver.RuntimeDLLs(target)
		var parts []string
		for _, dll := range dlls {
			if !slices.Contains(parts, part(dll)) {
				parts = append(parts, part(dll))
			}
		}
		return value.Join(parts), err
	})
}
