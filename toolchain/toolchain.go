// Package toolchain finds compilers, identifies them by calling them, and
// spells their commands as the variables that CMake would set for them.
//
// A language is enabled in this order: Locate, Identify, Record, FindTools,
// SetRules and, after the user's overrides, SetDefaults. Only Identify runs
// processes. The later steps read the compiler's identity from the scope, so
// they serve as well for one that a toolchain file merely declares.
package toolchain

import (
	"context"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/vars"
	"ortbuild/toolchain/internal/identify"
	"ortbuild/toolchain/internal/rules"
)

// Query names a compiler and the flags that can change what it is.
type Query = identify.Query

// Compiler is what a compiler told about itself.
type Compiler = identify.Compiler

// Identify calls a compiler through run, in the environment env. A compiler that runs but
// does not work is no error: the result's Problem then holds what it printed.
func Identify(ctx context.Context, query Query, env []string, run func(proc.Spec) (proc.Exit, error)) (*Compiler, error) {
	return identify.Run(ctx, query, env, run)
}

// SetRules sets the flags and command templates that are particular to a language's compiler and system.
func SetRules(s vars.Scope, language string) { rules.Set(s, language) }

// SetDefaults completes a language: it fills in the templates that are still
// unset, and makes the cache entries for flags from their *_INIT variables.
func SetDefaults(s vars.Scope, language string) {
	rules.SetDefaults(s, language)
	declareFlags(s, language)
}

// Link is what a compiler's driver gave the linker.
type Link = identify.Link

// ReadLink reads what a GNU-style driver printed for a link under -v.
func ReadLink(printed string) Link { return identify.ReadLink(printed) }

// ReadIncludeDirs returns the folders for <> headers that a GNU-style compiler listed under -v.
func ReadIncludeDirs(printed string) []string { return identify.ReadIncludeDirs(printed) }

// NamedFeatures returns the compile features, without their prefix, that a standard such as CXX11 brought.
func NamedFeatures(standard string) []string { return strings.Fields(rules.NamedFeatures(standard)) }

// SetFeatures lists the compile features of a language whose rules are set.
func SetFeatures(s vars.Scope, language string) { rules.SetFeatures(s, language) }
