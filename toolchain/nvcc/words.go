package nvcc

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/shell"
)

// word is an argument of a step that has a key.
type word struct {
	text string
	role role
}

type role uint8

const (
	plain       role = iota // matters as it is spelled
	input                   // a file that an earlier step made
	textInput               // the same, with line markers
	toolkitFile             // a file that comes with nvcc
	output
	textOutput // with line markers
	unused     // written, and read by no step
	sourceName // the source as the command line spells it
)

// A flag that is not listed here may make its program read or write a file that the key would
// miss, so it leaves the compile to nvcc. A flag that stands alone may also be joined to a value by "=".
const (
	frontEndAlone = "--c++03 --c++11 --c++14 --c++17 --c++20 --c++23 --gnu_version --clang --clang_version --unicode_source_kind --m64 " +
		"--unsigned_chars --unsigned_wchar_t --display_error_number --no_display_error_number --brief_diagnostics " +
		"--promote_warnings -w --allow_managed --parse_templates --device-c --debug_mode --partial-link " +
		"--static-host-stub --device-hidden-visibility --host-stub-linkage-explicit --keep-device-functions " +
		"--relaxed_constexpr --extended-lambda --no_host_device_move_forward --no_host_device_initializer_list " +
		"--no_exceptions --context_limit --pending_instantiations --gen_module_id_file"
	frontEndValued = "--diag_suppress --diag_warn --diag_warning --diag_error --diag_remark --diag_once --error_limit " +
		"--orig_src_path_name --frandom-seed --include_file_name"

	ciccAlone = "-m64 --no-version-ident -ftz -prec_div -prec_sqrt -fmad -fast-math --gen_div_approx_ftz -tused " +
		"-g -generate-line-info -O0 -O1 -O2 -O3 --Ofast-compile -inline-info --emit-optix-ir -jobserver " +
		"-extra-device-vectorization -kernel-params-are-restrict -jump-table-density"
	ciccValued = "-arch -maxreg -split-compile"

	ptxasAlone = "-m64 -O0 -O1 -O2 -O3 -c --compile-only -g --device-debug -lineinfo --generate-line-info -v --verbose " +
		"-w --disable-warnings -Werror --warning-as-error -ewp --extensible-whole-program -jobserver " +
		"-no-bb-merge --dont-merge-basicblocks -ret-end --return-at-end -astoolspatch --compile-as-tools-patch " +
		"-disable-optimizer-consts --disable-optimizer-constants -opt-fp-atomics --optimize-float-atomics " +
		"-preserve-relocs --preserve-relocs -sp-bounds-check --sp-bounds-check " +
		"-warn-spills --warn-on-spills -warn-lmem-usage --warn-on-local-memory-usage -warn-double-usage --warn-on-double-precision-use"
	ptxasValued = "-arch --gpu-name -O --opt-level -Ofc --Ofast-compile -maxrregcount --maxrregcount -fmad --fmad -e --entry " +
		"-dlcm --def-load-cache -dscm --def-store-cache -flcm --force-load-cache -fscm --force-store-cache " +
		"-split-compile --split-compile -regUsageLevel --register-usage-level -pic --position-independent-code " +
		"-allow-expensive-optimizations --allow-expensive-optimizations -maxntid --maxntid -minnctapersm --minnctapersm " +
		"-device-stack-protector --device-stack-protector -sanitize --sanitize"
)

// flagsOf returns the flags of a kind of step that name no file.
func flagsOf(kind string) (alone, valued string) {
	switch kind {
	case cudafe:
		return frontEndAlone, frontEndValued + " --stub_file_name" // only to spell an #include
	case cicc:
		return frontEndAlone + " " + ciccAlone, frontEndValued + " " + ciccValued
	}
	return ptxasAlone, ptxasValued
}

// fileRole returns the role of the word after a flag, if that names a file.
func fileRole(kind, flag string, makesID bool) role {
	switch {
	case flag == "-o" && kind != cudafe, flag == "-olto" && kind == cicc:
		return output
	case kind == ptxas:
	case flag == "--orig_src_file_name":
		return sourceName
	case flag == "--module_id_file_name" && makesID:
		return output
	case flag == "--module_id_file_name":
		return input
	case flag == "--gen_c_file_name" && kind == cudafe, flag == "--stub_file_name" && kind == cicc:
		return textOutput
	case flag == "--gen_c_file_name", flag == "--gen_device_file_name":
		return unused
	case flag == "-nvvmir-library":
		return toolkitFile
	}
	return plain
}

// parseWords gives each argument of a step its role, or returns why it cannot.
func parseWords(kind, program, arguments string) (words []word, reason string) {
	if !isLiteral(arguments) {
		return nil, "the arguments of " + kind + " need a shell"
	}
	args := shell.POSIX.Words(arguments)
	alone, valued := flagsOf(kind)
	makesID, sources := slices.Contains(args, "--gen_module_id_file"), 0
	words = []word{{program, plain}}
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		name, _, joined := strings.Cut(arg, "=")
		role := fileRole(kind, arg, makesID)
		switch {
		case (role != plain || isOneOf(arg, valued)) && len(args) > 1:
			words, args = append(words, word{arg, plain}, word{args[1], role}), args[1:]
		case isOneOf(name, alone), joined && isOneOf(name, valued), kind == ptxas && strings.HasPrefix(strings.TrimLeft(arg, "-"), "suppress-"):
			words = append(words, word{arg, plain})
		case strings.HasPrefix(arg, "-"):
			return nil, kind + " is given " + name + ", which is not known"
		case kind == ptxas && path.Ext(arg) == ".ptx":
			words, sources = append(words, word{arg, input}), sources+1
		case kind != ptxas && path.Ext(arg) == ".ii":
			words, sources = append(words, word{arg, textInput}), sources+1
		default:
			return nil, kind + " is given a file that is not known"
		}
	}
	if sources != 1 {
		return nil, kind + " does not read just one source"
	}
	return words, ""
}

// isLiteral reports whether a shell would do no more with a text than divide it and take off its double quotes.
func isLiteral(text string) bool {
	pieces := strings.Split(text, `"`)
	for i := 0; i < len(pieces); i += 2 {
		if strings.ContainsAny(pieces[i], "'&|;<>(){}[]*?~#!") {
			return false
		}
	}
	return len(pieces)%2 == 1 && !strings.ContainsAny(text, "$`\\")
}
