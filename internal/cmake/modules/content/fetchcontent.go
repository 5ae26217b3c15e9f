package content

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
)

// declarations holds what FetchContent_Declare recorded, by lower-case name.
type declarations struct {
	byName map[string]*declaration
	// providing holds those for which the dependency provider is running.
	providing map[string]bool
}

type declaration struct {
	options options
	// args are the arguments as a dependency provider gets them, up to FIND_PACKAGE_ARGS.
	args []string
	// findArgs is not nil if find_package is to be tried first.
	findArgs   []string
	override   bool
	dependency *interp.Dependency

	binaryDir, workDir, downloadDir string
}

const contentKeywords = projectKeywords + " SYSTEM OVERRIDE_FIND_PACKAGE QUIET SUBBUILD_DIR"

func includeFetchContent(in *interp.Interp) error {
	for name, command := range map[string]interp.Command{
		"fetchcontent_declare": declare, "fetchcontent_makeavailable": makeAvailable, "fetchcontent_populate": populateCommand,
		"fetchcontent_getproperties": getProperties, "fetchcontent_setpopulated": setPopulatedCommand,
		"__fetchcontent_getsaveddetails": savedDetailsCommand, "__fetchcontent_setupfindpackageredirection": redirectCommand,
	} {
		in.Define(name, func(call *interp.Call) error {
			if len(call.Args) == 0 || call.Args[0] == "" {
				return errors.New("needs the name of a dependency")
			}
			return command(call)
		})
	}
	in.SetCache("FETCHCONTENT_BASE_DIR", in.Get("CMAKE_BINARY_DIR")+"/_deps", "PATH", "The folder for fetched dependencies.", false)
	in.Option("FETCHCONTENT_QUIET", "Hide the output of fetching.", true)
	in.Option("FETCHCONTENT_FULLY_DISCONNECTED", "Fetch nothing, and take the dependencies' folders as they are.", false)
	in.Option("FETCHCONTENT_UPDATES_DISCONNECTED", "Do not look for new commits on the dependencies' branches.", false)
	return nil
}

// property names a global property of a dependency. Package managers written in
// CMake set these themselves, so they are where the state is kept.
func property(name, what string) string {
	return "_FetchContent_" + strings.ToLower(name) + "_" + what
}

func declare(call *interp.Call) error {
	name := call.Args[0]
	state := interp.State[declarations](call.Interp)
	if state.byName[strings.ToLower(name)] != nil {
		return nil
	}
	d := &declaration{}
	details, findArgs := call.Args[1:], []string(nil)
	if at := slices.Index(details, "FIND_PACKAGE_ARGS"); at >= 0 {
		details, findArgs = details[:at], details[at:]
	}
	d.options = parseOptions(details, contentKeywords)
	d.override = slices.Contains(call.Args[1:], "OVERRIDE_FIND_PACKAGE")
	if d.override && findArgs != nil {
		return errors.New("OVERRIDE_FIND_PACKAGE and FIND_PACKAGE_ARGS cannot both be given")
	}
	mode := call.Get("FETCHCONTENT_TRY_FIND_PACKAGE_MODE")
	if !slices.Contains([]string{"", "OPT_IN", "ALWAYS", "NEVER"}, mode) {
		return call.Errorf("FETCHCONTENT_TRY_FIND_PACKAGE_MODE is %q, not OPT_IN, ALWAYS or NEVER", mode)
	}
	if !d.override && mode != "NEVER" && (findArgs != nil || mode == "ALWAYS") {
		d.findArgs = append([]string{}, findArgs[min(1, len(findArgs)):]...)
		if !slices.Contains(d.findArgs, "QUIET") {
			d.findArgs = slices.Insert(d.findArgs, quietPosition(d.findArgs), "QUIET")
		}
		if call.Truthy("CMAKE_FIND_PACKAGE_TARGETS_GLOBAL") && !slices.Contains(d.findArgs, "GLOBAL") {
			d.findArgs = append(d.findArgs, "GLOBAL")
		}
	}
	base := call.BinaryPath(cmp.Or(call.Get("FETCHCONTENT_BASE_DIR"), call.Get("CMAKE_BINARY_DIR")+"/_deps"))
	if call.Truthy("FETCHCONTENT_UPDATES_DISCONNECTED") || call.Truthy("FETCHCONTENT_UPDATES_DISCONNECTED_"+strings.ToUpper(name)) {
		d.options["UPDATE_DISCONNECTED"] = []string{"ON"}
	}
	if err := d.resolve(call.Interp, name, base); err != nil {
		return err
	}
	d.args = providerArgs(details, d)
	if state.byName == nil {
		state.byName, state.providing = map[string]*declaration{}, map[string]bool{}
	}
	state.byName[strings.ToLower(name)] = d
	if err := d.publish(call.Interp, name); err != nil {
		return err
	}
	d.dependency.Optional = d.findArgs != nil || d.override || provider(call.Interp) != "" || isPopulated(call.Interp, name) ||
		call.Truthy("FETCHCONTENT_FULLY_DISCONNECTED") || call.Get("FETCHCONTENT_SOURCE_DIR_"+strings.ToUpper(name)) != ""
	call.Host.Declare(d.dependency)
	return nil
}

// quietPosition is after the version, which must come first.
func quietPosition(findArgs []string) int {
	if len(findArgs) > 0 && findArgs[0] != "" && findArgs[0][0] >= '0' && findArgs[0][0] <= '9' {
		return 1
	}
	return 0
}

func providerArgs(details []string, d *declaration) []string {
	var args []string
	if !d.options.has("SOURCE_DIR") {
		args = append(args, "SOURCE_DIR", d.dependency.Dir)
	}
	if !d.options.has("BINARY_DIR") {
		args = append(args, "BINARY_DIR", d.binaryDir)
	}
	return slices.DeleteFunc(append(args, details...), func(arg string) bool { return arg == "OVERRIDE_FIND_PACKAGE" })
}

// resolve works out the folders and the dependency, with the variables and policies of this moment.
func (d *declaration) resolve(in *interp.Interp, name, base string) error {
	o, stem := d.options, base+"/"+strings.ToLower(name)
	dep := &interp.Dependency{Name: name, Origin: in.Origin(), Dir: in.BinaryPath(cmp.Or(o.first("SOURCE_DIR"), stem+"-src"))}
	d.dependency, d.binaryDir = dep, in.BinaryPath(cmp.Or(o.first("BINARY_DIR"), stem+"-build"))
	d.workDir = in.BinaryPath(cmp.Or(o.first("SUBBUILD_DIR"), stem+"-subbuild")) + "/" + strings.ToLower(name) + "-populate-prefix"
	d.downloadDir = in.BinaryPath(cmp.Or(o.first("DOWNLOAD_DIR"), d.workDir+"/src"))
	if filepath.IsAbs(o.first("SOURCE_SUBDIR")) {
		return in.Errorf("SOURCE_SUBDIR of %s must be a relative path, not %s", name, o.first("SOURCE_SUBDIR"))
	}
	var err error
	if dep.Source, err = readSource(in, o, base); err != nil {
		return err
	}
	dep.Source = preferSupplied(in, dep.Source, o, d.downloadDir)
	tokens := strings.NewReplacer("<SOURCE_DIR>", dep.Dir, "<BINARY_DIR>", d.binaryDir, "<SOURCE_SUBDIR>", subdirSuffix(o),
		"<INSTALL_DIR>", d.workDir, "<TMP_DIR>", d.workDir+"/tmp", "<DOWNLOAD_DIR>", d.downloadDir,
		"<DOWNLOADED_FILE>", dep.Dir+"/"+dep.Source.FileName)
	commands := func(keyword string) [][]string {
		return replaceAll(o.commands(keyword, o.first("LIST_SEPARATOR"), ";"), tokens)
	}
	dep.Patch = append(commands("UPDATE_COMMAND"), commands("PATCH_COMMAND")...)
	dep.Commands, dep.CommandDir = commands("DOWNLOAD_COMMAND"), d.downloadDir
	if !o.has("DOWNLOAD_COMMAND") && dep.Source.IsZero() {
		dep.Commands = checkoutCommands(o, in.Get("CMAKE_COMMAND"), dep.Dir)
		if dep.Commands != nil {
			dep.CommandDir = filepath.ToSlash(filepath.Dir(dep.Dir))
		}
	}
	return nil
}

func subdirSuffix(o options) string {
	if subdir := o.first("SOURCE_SUBDIR"); subdir != "" {
		return "/" + subdir
	}
	return ""
}

func findDeclaration(in *interp.Interp, name string) (*declaration, error) {
	declared := interp.State[declarations](in).byName
	if d := declared[strings.ToLower(name)]; d != nil {
		return d, nil
	}
	problem := in.Errorf("no FetchContent_Declare() has described %s", name)
	if near := diag.Nearest(name, slices.Collect(maps.Keys(declared))); near != "" {
		problem = problem.WithHint("did you mean %s?", declared[near].dependency.Name)
	}
	return nil, problem
}

func isPopulated(in *interp.Interp, name string) bool {
	return in.Project.Props.Has(property(name, "populated"))
}

func setPopulated(in *interp.Interp, name, sourceDir, binaryDir string) {
	for what, text := range map[string]string{"sourceDir": sourceDir, "binaryDir": binaryDir, "populated": "TRUE"} {
		in.Project.Props.Set(property(name, what), text, in.Origin())
	}
}

func setPopulatedCommand(call *interp.Call) error {
	parsed := interp.Keywords{Single: "SOURCE_DIR BINARY_DIR"}.Parse(call.Args[1:])
	if len(parsed.Rest) > 0 {
		return call.Errorf("FetchContent_SetPopulated does not take %q", parsed.Rest[0])
	}
	name := call.Args[0]
	// A project that calls find_package itself, in place of FetchContent_MakeAvailable, ends up here.
	state := interp.State[declarations](call.Interp)
	if d := state.byName[strings.ToLower(name)]; d != nil && !state.providing[strings.ToLower(name)] && !isPopulated(call.Interp, name) {
		d.reportSystemPackage(call.Interp, name)
	}
	setPopulated(call.Interp, name, parsed.Value("SOURCE_DIR"), parsed.Value("BINARY_DIR"))
	return nil
}

func getProperties(call *interp.Call) error {
	parsed := interp.Keywords{Single: "SOURCE_DIR BINARY_DIR POPULATED"}.Parse(call.Args[1:])
	report(call.Interp, call.Args[0], parsed.Value("SOURCE_DIR"), parsed.Value("BINARY_DIR"), parsed.Value("POPULATED"))
	return nil
}

// report sets the variables that are named or, if none is, the three usual ones.
func report(in *interp.Interp, name, sourceVariable, binaryVariable, doneVariable string) {
	if lower := strings.ToLower(name); sourceVariable+binaryVariable+doneVariable == "" {
		sourceVariable, binaryVariable, doneVariable = lower+"_SOURCE_DIR", lower+"_BINARY_DIR", lower+"_POPULATED"
	}
	for _, pair := range [][2]string{{sourceVariable, "sourceDir"}, {binaryVariable, "binaryDir"}} {
		if dir := in.Project.Props.Get(property(name, pair[1])); dir != "" && pair[0] != "" {
			in.Set(pair[0], dir)
		}
	}
	if doneVariable != "" && isPopulated(in, name) {
		in.Set(doneVariable, "1")
	} else if doneVariable != "" {
		in.Set(doneVariable, "0")
	}
}
