package genex

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
)

// Eval returns text with its expressions evaluated. An error is a *diag.Diagnostic at ctx.Origin.
func Eval(ctx Context, text string) (string, error) {
	if !Has(text) {
		return text, nil
	}
	return ctx.eval(text)
}

// EvalList is Eval, split into its non-empty elements.
func EvalList(ctx Context, text string) ([]string, error) {
	result, err := Eval(ctx, text)
	return value.Split(result), err
}

// Names returns the name of every expression, sorted.
func Names() []string { return slices.Sorted(maps.Keys(functions())) }

// maxSize bounds the value of one expression, in bytes.
const maxSize = 64 << 20

var errTooLarge = errors.New("the value is larger than the limit of 64 MiB")

// checkProduct returns an error if count copies of a text are beyond maxSize.
func checkProduct(count int, text string) error {
	if count*len(text) > maxSize {
		return errTooLarge
	}
	return nil
}

// many is the largest argument count of a function that has no limit.
const many = 1 << 30

// function is one kind of expression.
type function struct {
	min, max int
	// rest makes commas in the last argument plain text.
	rest bool
	// allowed is nil for a function that may stand anywhere.
	allowed restriction
	// Exactly one of these is set: lazy evaluates only the arguments that it needs.
	eager func(ctx *Context, args []string) (string, error)
	lazy  func(ctx *Context, args []sequence) (string, error)
}

type table map[string]function

// functions is a function, not a variable, because its entries call back into evaluation.
func functions() table {
	builtin.once.Do(func() {
		builtin.table = table{}
		for _, add := range []func(table){addLogic, addStrings, addPaths, addContext, addToolchain, addTargets, addArtifacts} {
			add(builtin.table)
		}
	})
	return builtin.table
}

var builtin struct {
	once  sync.Once
	table table
}

func (ctx Context) eval(text string) (string, error) {
	nodes, tooDeep := parse(text)
	ctx.depth++
	if tooDeep || ctx.depth > maxDepth {
		return "", diag.Errorf(ctx.Origin, "generator expressions nest more than %d deep", maxDepth).
			WithHint("look for a property whose value refers to itself")
	}
	return ctx.sequence(nodes)
}

func (ctx *Context) sequence(nodes sequence) (string, error) {
	if len(nodes) == 1 {
		return ctx.node(&nodes[0])
	}
	var out strings.Builder
	for i := range nodes {
		text, err := ctx.node(&nodes[i])
		if err != nil {
			return "", err
		}
		if nodes[i].expr && out.Len()+len(text) > maxSize {
			return "", diag.Errorf(ctx.Origin, "with %.500s, %w", nodes[i].text, errTooLarge)
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (ctx *Context) node(n *node) (string, error) {
	if !n.expr {
		return n.text, nil
	}
	name, err := ctx.sequence(n.name)
	if err != nil {
		return "", err
	}
	fn, known := functions()[name]
	if !known {
		problem := diag.Errorf(ctx.Origin, "in %.500s: %q is not a generator expression", n.text, name)
		if _, literal := n.name.literal(); !literal {
			return "", problem.WithHint("a condition must give 0 or 1: wrap it in $<BOOL:...>")
		}
		if near := diag.Nearest(name, Names()); len(near) > 1 {
			return "", problem.WithHint("did you mean %s?", near)
		}
		return "", problem
	}
	ctx.calls++
	result, err := ctx.call(name, fn, n.args)
	ctx.calls--
	if len(result) > maxSize {
		err = errTooLarge
	}
	var located *diag.Diagnostic
	if err != nil && !errors.As(err, &located) {
		err = diag.Errorf(ctx.Origin, "in %.500s: %w", n.text, err)
	}
	return result, err
}

func (ctx *Context) call(name string, fn function, args []sequence) (string, error) {
	if fn.rest && len(args) > fn.max {
		last := slices.Clone(args[fn.max-1])
		for _, arg := range args[fn.max:] {
			last = append(append(last, node{text: ","}), arg...)
		}
		args = append(slices.Clone(args[:fn.max-1]), last)
	}
	if err := checkCount(name, len(args), fn.min, fn.max); err != nil {
		return "", err
	}
	if fn.allowed != nil {
		if err := fn.allowed(ctx, len(args)); err != nil {
			return "", err
		}
	}
	if fn.lazy != nil {
		return fn.lazy(ctx, args)
	}
	values, size := make([]string, len(args)), 0
	for i, arg := range args {
		var err error
		if values[i], err = ctx.sequence(arg); err != nil {
			return "", err
		}
		size += len(values[i])
		if size > maxSize {
			return "", errTooLarge
		}
	}
	return fn.eager(ctx, values)
}

func checkCount(name string, count, least, most int) error {
	switch {
	case count >= least && count <= most:
		return nil
	case least == most:
		return fmt.Errorf("$<%s> takes %d parameter(s), not %d", name, least, count)
	case count < least:
		return fmt.Errorf("$<%s> takes at least %d parameter(s), not %d", name, least, count)
	}
	return fmt.Errorf("$<%s> takes at most %d parameter(s), not %d", name, most, count)
}

// pure returns a function of a fixed number of arguments that cannot fail.
func pure(count int, compute func(args []string) string) function {
	return function{min: count, max: count, eager: func(_ *Context, args []string) (string, error) {
		return compute(args), nil
	}}
}

// withRest returns fn with commas allowed in its last argument.
func (fn function) withRest() function {
	fn.rest = true
	return fn
}
