// Package buildfile spells the files through which make and Ninja hand their goals to cmake --build.
// They name the build folder by a relative path, so a copy of the folder never builds the original.
package buildfile

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/base/shell"
)

const notice = "# Written by ortbuild. It has no rules of its own: every goal goes to ortbuild.\n"

// MFLAGS holds make's flags without the variables, with which MAKEFLAGS can start before make 4. The plus
// sign lends ortbuild the jobserver, and runs it under -n, which it is told of. It would also run it under -q and -t.
const makefile = notice + `.SUFFIXES:
ortbuild_goals := $(or $(MAKECMDGOALS),all)
ortbuild_has = $(findstring $(1),$(filter-out --%% -I%% -O%%,$(filter -%%,$(MFLAGS))))
.PHONY: $(ortbuild_goals) .ortbuild-goals
$(ortbuild_goals): .ortbuild-goals
	@:
.ortbuild-goals:
	@$(if $(call ortbuild_has,q)$(call ortbuild_has,t),,+)%s \
	  $(foreach goal,$(patsubst preinstall,all,$(ortbuild_goals:/fast=)),--target $(if $(filter all clean install install/%% test,$(goal)),%s)'$(goal)') \
	  -- $(filter -j%%,$(MAKEFLAGS)) $(if $(call ortbuild_has,k),-k) $(if $(call ortbuild_has,n),-n)
`

// Makefile returns the file for GNU make in one folder of a build. cmake is the command that starts
// ortbuild as such, top is the way to the top folder, and scope is "" there or else like "sub/".
func Makefile(cmake []string, top, scope string) string {
	escape := strings.NewReplacer("$", "$$").Replace
	if scope != "" {
		// Inside a call of make's, these would end the argument, so the shell is to produce them.
		octal := strings.NewReplacer(",", `\054`, "(", `\050`, ")", `\051`, `\`, `\\`, "%", "%%")
		if spelled := octal.Replace(scope); spelled != scope {
			scope = `"$(printf ` + shell.POSIX.Quote(spelled) + `)"`
		} else {
			scope = shell.POSIX.Quote(scope)
		}
	}
	return fmt.Sprintf(makefile, escape(shell.POSIX.Join(slices.Concat(cmake, []string{"--build", top}))), escape(scope))
}

// Ninja has no rule for any name, so the file lists the goals, and is brought up to date before it is trusted.
// A goal is an alias of a file that is never made: Ninja then always asks, and never removes a real output.
const ninjaRules = notice + `builddir = .ortbuild
rule configure
  command = %[1]s --regenerate-during-build -B .
  description = Checking the configuration
  generator = 1
  restat = 1
  pool = console
rule build
  command = %[1]s --build . %[3]s--target $goal
  description = ortbuild $goal
  pool = console
build .ortbuild/always: phony
build %[2]s: configure .ortbuild/always
`

// NinjaName returns the name of the file that builds a configuration, or for "" the default one.
func NinjaName(config string) string { return strings.TrimSuffix("build-"+config, "-") + ".ninja" }

// Ninja returns that file for goals, which are distinct and include "all".
func Ninja(cmake, goals []string, config string) string {
	inText := strings.NewReplacer("$", "$$").Replace
	inPath := strings.NewReplacer("$", "$$", " ", "$ ", ":", "$:").Replace
	var text strings.Builder
	choice := ""
	if config != "" {
		choice = "--config " + inText(shell.Host().Quote(config)) + " "
	}
	fmt.Fprintf(&text, ninjaRules, inText(shell.Host().Join(cmake)), inPath(NinjaName(config)), choice)
	for i, goal := range goals {
		if goal != NinjaName(config) && !strings.ContainsAny(goal, "|\r\n") { // Ninja cannot spell those
			fmt.Fprintf(&text, "build .ortbuild/goal-%d: build\n  goal = %s\nbuild %s: phony .ortbuild/goal-%[1]d\n",
				i, inText(shell.Host().Quote(goal)), inPath(goal))
		}
	}
	return text.String() + "default all\n"
}
