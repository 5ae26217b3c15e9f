package targets

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// linkScope is the keyword that a library of target_link_libraries follows.
type linkScope string

const (
	plainScope     linkScope = ""
	oldInterface   linkScope = "LINK_INTERFACE_LIBRARIES"
	publicScope    linkScope = "PUBLIC"
	privateScope   linkScope = "PRIVATE"
	interfaceScope linkScope = "INTERFACE"
)

// linkItem is a library with the word before it: debug, optimized or "".
type linkItem struct {
	name, configs string
}

// signatureUse is a target together with whether target_link_libraries named a scope.
type signatureUse struct {
	target  *model.Target
	keyword bool
}

// signatures remembers the first use of each signature, since a target must keep to one.
type signatures map[signatureUse]*diag.Origin

func targetLinkLibraries(call *interp.Call) error {
	if len(call.Args) == 0 {
		return UsageError(call, "<target> <PRIVATE|PUBLIC|INTERFACE> <item>...")
	}
	target, err := Find(call.Interp, call.Args[0])
	if err != nil && call.Dir().FindTarget(call.Args[0]) == nil {
		return call.EndRun(err)
	} else if err != nil {
		return err
	}
	if target.Type == model.Utility {
		if call.Policies().IsNew(39) {
			return call.Errorf("custom target %q cannot link to libraries", target.Name).WithHint("use add_dependencies")
		}
		return nil
	}
	scope, configs := plainScope, ""
	oldKeywords := false // LINK_PUBLIC and LINK_PRIVATE, which cannot be mixed with the others
	for i, arg := range linkWords(call.Args[1:]) {
		switch arg {
		case "LINK_INTERFACE_LIBRARIES", "PUBLIC", "PRIVATE", "INTERFACE", "LINK_PUBLIC", "LINK_PRIVATE":
			if i > 0 && (scope == plainScope || scope == oldInterface || linkScope(arg) == oldInterface || strings.HasPrefix(arg, "LINK_") != oldKeywords) {
				return call.Errorf("the %s option must appear as the second argument, just after the target name", arg)
			}
			oldKeywords = strings.HasPrefix(arg, "LINK_")
			scope = linkScope(arg)
			if scope != oldInterface {
				scope = linkScope(strings.TrimPrefix(arg, "LINK_"))
			}
		case "debug", "optimized", "general":
			configs = arg
		default:
			if err := linkOne(call, target, scope, linkItem{arg, configs}); err != nil {
				return err
			}
			configs = ""
		}
	}
	if configs != "" {
		return call.Fatalf("the %q argument must be followed by a library", configs)
	}
	if !target.Policies.IsNew(22) && scope != plainScope && !target.Props.Has("LINK_INTERFACE_LIBRARIES") {
		target.Props.Set("LINK_INTERFACE_LIBRARIES", "", call.Origin())
	}
	return nil
}

// linkWords is rejoinExpressions for target_link_libraries, where an empty library takes its debug or optimized with it.
func linkWords(args []string) []string {
	words := make([]string, 0, len(args))
	for i := 0; i < len(args); i++ {
		if word := args[i]; i+1 < len(args) && args[i+1] == "" && (word == "debug" || word == "optimized" || word == "general") {
			i++
		} else {
			words = append(words, word)
		}
	}
	return rejoinExpressions(words)
}

// rejoinExpressions puts together the arguments that an unquoted expression with semicolons fell into.
func rejoinExpressions(args []string) []string {
	var joined []string
	for _, arg := range args {
		if last := len(joined) - 1; last >= 0 && genex.IsOpen(joined[last]) {
			joined[last] += ";" + arg
		} else if arg != "" {
			joined = append(joined, arg)
		}
	}
	return joined
}

func linkOne(call *interp.Call, target *model.Target, scope linkScope, item linkItem) error {
	if err := checkLink(call, target, scope, item.name); err != nil {
		return err
	}
	piece := entry(call.Interp, item.text(call.Interp))
	if target.Dir != call.Dir() && call.Policies().IsNew(79) {
		piece.Dir = call.Dir()
	}
	if scope != interfaceScope && scope != oldInterface {
		target.Props.Append("LINK_LIBRARIES", piece)
		noteUnfound(target, model.Entry{Text: item.name, Origin: piece.Origin})
	}
	if scope == privateScope {
		if target.Type == model.StaticLibrary || target.Type == model.ObjectLibrary {
			if model.IsTargetName(item.name) || genex.Has(item.name) {
				piece.Text = "$<LINK_ONLY:" + piece.Text + ">"
			}
			target.Props.Append("INTERFACE_LINK_LIBRARIES", piece)
		}
		return nil
	}
	target.Props.Append("INTERFACE_LINK_LIBRARIES", piece)
	if !target.Policies.IsNew(22) && scope != plainScope && target.Type != model.InterfaceLibrary {
		piece.Text = item.name
		addToOldInterface(call.Interp, target, piece, item.configs)
	}
	return nil
}

// addToOldInterface adds a library to the lists that came before CMP0022: one for each debugging configuration, and one for all others.
func addToOldInterface(in *interp.Interp, target *model.Target, piece model.Entry, configs string) {
	const property = "LINK_INTERFACE_LIBRARIES"
	if configs != "debug" {
		target.Props.Append(property, piece)
	}
	for _, config := range debugConfigurations(in) {
		if name := property + "_" + config; configs != "optimized" {
			target.Props.Append(name, piece)
		} else if !target.Props.Has(name) {
			target.Props.Set(name, "", piece.Origin)
		}
	}
}

func debugConfigurations(in *interp.Interp) []string {
	return value.Split(strings.ToUpper(cmp.Or(in.Project.Props.Get("DEBUG_CONFIGURATIONS"), "DEBUG")))
}

func checkLink(call *interp.Call, target *model.Target, scope linkScope, name string) error {
	if scope != interfaceScope && (target.Type == model.InterfaceLibrary || target.Imported) {
		return interfaceOnlyError(call, target)
	}
	if err := checkSignature(call, target, scope != plainScope && scope != oldInterface); err != nil {
		return err
	}
	if scope == interfaceScope || scope == oldInterface {
		return nil
	}
	if target.Dir != call.Dir() && !call.Policies().IsNew(79) {
		return call.Errorf("cannot add link library %q to target %q, which is not built in this directory", name, target.Name).
			WithHint("this is allowed once policy CMP0079 is NEW")
	}
	library := call.Dir().FindTarget(name)
	if library == nil || library.Imported {
		return nil
	}
	if library.Type == model.Utility || library.Type == model.ModuleLibrary ||
		library.Type == model.Executable && !library.Props.Bool("ENABLE_EXPORTS") {
		return call.Errorf("target %q of type %s may not be linked into another target", name, library.Type).
			WithHint("link to a library, or to an executable with ENABLE_EXPORTS; order builds with add_dependencies")
	}
	return nil
}

func checkSignature(call *interp.Call, target *model.Target, keyword bool) error {
	used := interp.MapState[signatures](call.Interp)
	if other := used[signatureUse{target, !keyword}]; other != nil && call.Policies().IsNew(23) {
		return call.Errorf("all uses of target_link_libraries with %q must be either all-keyword or all-plain", target.Name).
			WithNote("the other signature is used at %s", other.Pos)
	}
	if use := (signatureUse{target, keyword}); used[use] == nil {
		used[use] = call.Origin()
	}
	return nil
}

// text returns the item under the condition that its debug or optimized stands for.
func (item linkItem) text(in *interp.Interp) string {
	if item.configs != "debug" && item.configs != "optimized" {
		return item.name
	}
	configs := debugConfigurations(in)
	condition := "$<CONFIG:" + strings.Join(configs, ">,$<CONFIG:") + ">"
	if len(configs) > 1 {
		condition = "$<OR:" + condition + ">"
	}
	if item.configs == "optimized" {
		condition = "$<NOT:" + condition + ">"
	}
	return "$<" + condition + ":" + item.name + ">"
}

func linkLibraries(call *interp.Call) error {
	args := rejoinExpressions(call.Args)
	for len(args) > 0 {
		item := linkItem{name: args[0]}
		if slices.Contains([]string{"debug", "optimized", "general"}, item.name) {
			if len(args) == 1 {
				return call.Errorf("the %q argument must be followed by a library", item.name)
			}
			item, args = linkItem{name: args[1], configs: args[0]}, args[1:]
		}
		call.Dir().Props.Append("LINK_LIBRARIES", entry(call.Interp, item.text(call.Interp)))
		args = args[1:]
	}
	return nil
}

// inheritLinkLibraries links a new target to what link_libraries named.
func inheritLinkLibraries(in *interp.Interp, target *model.Target) {
	for _, piece := range in.Dir().Props.Entries("LINK_LIBRARIES") {
		target.Props.Append("LINK_LIBRARIES", piece)
		target.Props.Append("INTERFACE_LINK_LIBRARIES", piece)
		noteUnfound(target, piece)
	}
}

func noteUnfound(target *model.Target, library model.Entry) {
	for _, name := range value.Split(library.Text) {
		if strings.HasSuffix(name, "-NOTFOUND") && !genex.Has(library.Text) {
			target.Unfound = append(target.Unfound, model.Entry{Text: strings.Clone(name), Origin: library.Origin})
		}
	}
}
