package inputs

import (
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/action"
)

// This file says which flags the model covers: those known to make a tool read and write
// nothing more, and those whose files the describer asks for. Any other has the call observed.

// flagSet is a set of flags, written as words. A word that ends in "=" is a flag that takes
// a value, after "=" or as the next argument. One that ends in "*" stands for all that start so.
type flagSet struct {
	plain, valued map[string]bool
	prefixes      []string
}

func flagsOf(words string) func() *flagSet {
	return sync.OnceValue(func() *flagSet {
		s := &flagSet{plain: map[string]bool{}, valued: map[string]bool{}}
		for word := range strings.FieldsSeq(words) {
			switch name := word[:len(word)-1]; word[len(word)-1] {
			case '=':
				s.valued[name] = true
			case '*':
				s.prefixes = append(s.prefixes, name)
			default:
				s.plain[word] = true
			}
		}
		return s
	})
}

// takes reports whether the set has a flag, spelt name, that the reader is at, and then reads its value.
func (s *flagSet) takes(r *flagReader, name string) bool {
	bare, value, joined := strings.Cut(name, "=")
	switch {
	case s.plain[name]:
		r.value = ""
	case !s.valued[bare]:
		r.value = ""
		return slices.ContainsFunc(s.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	case joined:
		r.value = value
	default:
		r.takeValue()
	}
	return true
}

// driverFlags are those of GCC and Clang, for compiling and linking alike, and what they pass to the assembler.
var driverFlags = flagsOf(`
	-c -S -E -o= -x= -x* -pipe -v -w -W* -R* -O* -std= --std= -ansi -pedantic* --pedantic* -Qunused-arguments -undef -trigraphs --param=
	-D= -D* -U= -U* -I= -I* -F= -F* -isystem= -isystem* -cxx-isystem= -iquote= -iquote* -idirafter= -idirafter* -iframework= -iframework*
	-iprefix= -iwithprefix= -iwithprefixbefore= --include-directory= -include= -imacros= -include-pch= -emit-pch -emit-llvm
	-MD -MP -Mno-modules -MT= -MQ= --system-header-prefix= --no-system-header-prefix=
	-target= --target= -arch= -Xarch_* --sysroot= -isysroot= --gcc-toolchain= --gcc-install-dir= -resource-dir= -stdlib= -rtlib= --rtlib=
	-unwindlib= --unwindlib= -nostdinc -nostdinc++ -nostdlibinc -nobuiltininc -no-canonical-prefixes -integrated-as -no-integrated-as
	-pthread -p -pg -shared -shared-lib* -static -static-* -pie -no-pie -nopie -rdynamic -r -s -nostdlib -nostdlib++ -nodefaultlibs -nostartfiles -nolibc
	-l= -l* -L= -L* -ObjC -ObjC++ --start-no-unused-arguments --end-no-unused-arguments
	--cuda-gpu-arch= --offload-arch= --rocm-path= --rocm-device-lib-path= -J* --cuda-path= --cuda-device-only --cuda-host-only
	--noexecstack --execstack --32 --64 --gdwarf* --compress-debug-sections* --nocompress-debug-sections --fatal-warnings --no-warn --defsym=`)

// valuedFeatures are the flags -fNAME=VALUE whose value is neither a number nor a file unknown to the describer.
var valuedFeatures = flagsOf(`
	visibility sanitize sanitize-recover sanitize-trap sanitize-coverage sanitize-address-* sanitize-blacklist sanitize-ignorelist
	sanitize-coverage-allowlist sanitize-coverage-ignorelist profile-list randomize-layout-seed-file xray-attr-list
	diagnostics-color diagnostics-urls diagnostics-show-* show-overloads debug-prefix-map file-prefix-map macro-prefix-map profile-prefix-map
	coverage-prefix-map debug-compilation-dir file-compilation-dir coverage-compilation-dir lto lto-partition lto-jobs use-ld openmp
	cf-protection fp-* denormal-fp-math* excess-precision complex-arithmetic veclib tls-model input-charset exec-charset wide-exec-charset
	ms-compatibility-version gnuc-version clang-abi-compat c++-abi objc-runtime trivial-auto-var-init zero-call-used-regs zero-init-padding-bits
	stack-check stack-reuse align-* vect-cost-model simd-cost-model reorder-blocks-algorithm ira-* random-seed lax-vector-conversions
	profile-generate profile-instr-generate profile-update profile-dir embed-bitcode swift-async-fp`)

// fileFeatures are how the names start of the flags -fNAME that read or write files by themselves.
var fileFeatures = flagsOf(`
	dump-* save-* stack-usage callgraph-info* time-trace* test-coverage proc-stat-report compare-debug* deps-* thin-link-bitcode*
	profile-use profile-instr-use profile-sample-use auto-profile branch-probabilities vtv-* repo
	modules modules-ts cxx-modules module-* implicit-module* builtin-module-map pch-preprocess`)

// coversFamily reports whether the model covers one of the flags that start with -f, -m or -g.
func coversFamily(flag string) bool {
	name, value, valued := strings.Cut(flag[2:], "=")
	switch {
	case flag[1] == 'g':
		return !strings.HasPrefix(name, "split-dwarf") && !strings.HasPrefix(name, "en-") && name != "modules"
	case flag[1] == 'm':
		return name != "llvm" && !strings.HasPrefix(name, "odule") && !strings.ContainsAny(value, `/\`) && !strings.Contains(name, "file")
	case flag[1] != 'f':
		return false
	case strings.HasPrefix(name, "no-"):
		return true
	case fileFeatures().takes(&flagReader{}, name):
		return false
	case name == "diagnostics-format":
		return !strings.Contains(value, "file")
	}
	return !valued || strings.Trim(value, "0123456789,:.") == "" || valuedFeatures().takes(&flagReader{}, name)
}

// nvccFlags are nvcc's own, without their dashes.
var nvccFlags = flagsOf(`
	forward-unknown-* objdir-as-tempdir objtemp ccbin= compiler-bindir= allow-unsupported-compiler gencode= generate-code= arch= gpu-architecture=
	code= gpu-code= rdc= relocatable-device-code= dc device-c dw device-w dlink device-link dlto ptx cubin fatbin optix-ir cudart= cudadevrt=
	G device-debug debug dopt= lineinfo generate-line-info src-in-ptx source-in-ptx optimize= Ofc= Ofast-compile= t= threads= split-compile=
	expt-* extended-lambda use_fast_math ftz= prec-div= prec-sqrt= fmad= maxrregcount= restrict extra-device-vectorization default-stream=
	Werror= disable-warnings diag-suppress= diag-warn= diag-error= display-error-number err-no no-display-error-number res-usage resource-usage
	include-path= system-include= pre-include= define-macro= undefine-macro= library= library-path= compress-mode= no-compress
	static-global-template-stub= device-entity-has-hidden-visibility= no-host-device-* no-exceptions no-device-link nodlink use-local-env
	keep-device-functions verbose shared x= std= machine= cuda-api-version= relocatable-ptx brief-diagnostics=`)

// nvccPassers pass their value on to one of nvcc's own programs.
var nvccPassers = flagsOf(`Xptxas= ptxas-options= Xcudafe= Xfatbin= Xnvlink= nvlink-options= Xcicc=`)

// namesNoFile reports whether the flags that nvcc is to pass on show no sign of a file.
func namesNoFile(flags string) bool {
	return !strings.ContainsAny(flags, `/\.`) && !slices.ContainsFunc([]string{"file", "dir", "output", "dump", "keep", "-o,", "-o=", "-o "},
		func(sign string) bool { return strings.Contains(flags, sign) })
}

// clFlags are those of cl, without their slash.
var clFlags = flagsOf(`
	nologo c showIncludes T* Fo* Fd* Fp* FS FC FI= FI* D= D* U= U* u I= I* X external:I= external:I* external:W* external:anglebrackets
	external:templates* imsvc= imsvc* O* G* EH* MD* MT* MP* LD* W* w* Z7 Zi ZI Za Ze Zc:* Zf ZH:* Zl Zm* Zo* Zp* Zs std:* permissive* utf-8
	source-charset:* execution-charset:* validate-charset* bigobj RTC* arch:* favor:* fp:* Qspectre* Qpar* Qvec* Qfast* QIntel* guard:* sdl* J JMC*
	diagnostics:* openmp* await* vm* vd* volatile:* constexpr:* fsanitize* hotpatch homeparams Brepro errorReport:* analyze- pathmap:* d1trimfile:*
	d2* experimental:external experimental:deterministic experimental:c11atomics experimental:preprocessor options:strict Y- Yc* Yu*`)

// linkerFlags are those of the GNU linkers, lld, mold and Apple's, without their dashes.
var linkerFlags = flagsOf(`
	o= soname= h= e= entry= u= undefined= require-defined= defsym= wrap= y= trace-symbol= z= m= O= b= format= oformat= init= fini= rpath= rpath-link=
	dynamic-linker= sysroot= library= library-path= exclude-libs= exclude-symbols= export-dynamic-symbol= hash-style= build-id* icf= sort-common* sort-section=
	threads* thread-count= unresolved-symbols= orphan-handling= pack-dyn-relocs= compress-debug-sections= color-diagnostics* error-limit= image-base=
	section-start= Ttext= Tdata= Tbss= Ttext-segment= lto-O* thinlto-jobs= package-metadata= demangle* audit= depaudit= filter= auxiliary=
	as-needed whole-archive start-group end-group ( ) start-lib end-lib push-state pop-state Bstatic Bdynamic Bsymbolic* Bno-symbolic dn dy non_shared call_shared
	gc-sections gc-keep-exported print-gc-sections print-icf-sections print-memory-usage export-dynamic E allow-* warn-* fatal-warnings enable-* disable-*
	copy-dt-needed-entries undefined-version default-symver dynamic-list-cpp-* dynamic-list-data eh-frame-hdr emit-relocs q relax gdb-index
	strip-all strip-debug S s discard-all discard-locals x X n N nmagic omagic relocatable pic-executable rosegment fix-cortex-* use-android-relr-tags
	reduce-memory-overheads hash-size= check-sections cref M print-map t trace stats verbose
	version-script= dynamic-list= export-dynamic-symbol-list= retain-symbols-file= symbol-ordering-file= section-ordering-file= call-graph-ordering-file=
	just-symbols= script= T= T* default-script= dT= ld-path= out-implib= Map= output-def= pdb=
	major-image-version= minor-image-version= major-os-version= minor-os-version= major-subsystem-version= minor-subsystem-version=
	subsystem= stack= heap= export-all-symbols kill-at add-stdcall-alias dynamicbase nxcompat high-entropy-va large-address-aware tsaware
	dynamiclib dylib bundle execute dynamic install_name= compatibility_version= current_version= headerpad_max_install_names headerpad= search_paths_first
	dead_strip dead_strip_dylibs all_load force_load= noall_load flat_namespace twolevel_namespace bind_at_load application_extension export_dynamic
	framework= weak_framework= weak_library= weak-l* hidden-l* exported_symbol= unexported_symbol= exported_symbols_list= unexported_symbols_list=
	reexported_symbols_list= order_file= alias_list= bundle_loader= filelist= map= object_path_lto= dependency_info= ld_classic no_* U= stack_size= adhoc_codesign`)

func coversLinker(r *flagReader) bool {
	name := strings.TrimLeft(r.arg, "-")
	if strings.HasPrefix(name, "no-") {
		return name != "no-warn-search-mismatch" // the model relies on that warning
	}
	return linkerFlags().takes(r, name) || len(name) > 1 && r.arg[1] == 'z'
}

// linkExeOptions are those of Microsoft's linker and librarian, in lower case.
var linkExeOptions = flagsOf(`
	nologo out implib pdb pdbaltpath dll machine subsystem version entry noentry base fixed dynamicbase highentropyva nxcompat largeaddressaware
	libpath defaultlib nodefaultlib wholearchive def export include alternatename merge section align stack heap opt ltcg incremental debug debugtype
	manifest manifestinput manifestuac manifestdependency natvis stub order map ignore force delayload delay guard cetcompat safeseh brepro release
	wx verbose errorreport appcontainer functionpadmin tsaware dependentloadflag noexp noimplib inferasanlibs swaprun profile`)

// firstUncovered returns the first argument of a compile or a link that the model does not cover, or "".
// It takes expanded arguments, in a command that runs in dir.
func firstUncovered(a *action.Action, dir string, args []string) string {
	link, nvcc, cl := a.Kind == action.Link, isNvcc(a.Tool), a.Tool.MSVCStyle || isNvccOverCl(a.Tool)
	for r := (flagReader{args: args}); r.next(); {
		arg := r.arg
		switch dashed := len(arg) > 1 && arg[0] == '-'; {
		case arg == "" || arg == "--" || arg == a.Source:
		case link && a.Tool.MSVCStyle:
			name, _, _ := strings.Cut(strings.ToLower(arg[1:]), ":")
			if (dashed || arg[0] == '/' && !isLinkerInput(strings.ToLower(arg))) && !linkExeOptions().plain[name] {
				return arg
			}
		case r.option("-MF"):
			if Absolute(dir, r.value) != a.Depfile {
				return arg
			}
		case dashed && nvcc && nvccPassers().takes(&r, strings.TrimLeft(arg, "-")):
			if !namesNoFile(r.value) {
				return arg
			}
		case dashed && nvcc && nvccFlags().takes(&r, strings.TrimLeft(arg, "-")):
		case cl && (dashed || arg[0] == '/') && clFlags().takes(&r, arg[1:]):
		case !dashed:
			if !link && Absolute(dir, arg) != a.Source {
				return arg
			}
		case !link && strings.IndexByte("DIW", arg[1]) >= 0 && len(arg) > 2: // most of any command line
		case link && coversLinker(&r):
		case link && arg[1] == 'R': // a file whose symbols the linker reads, or a folder
			return arg
		case !driverFlags().takes(&r, arg) && !coversFamily(arg):
			return arg
		}
	}
	return ""
}

// choosingFlags may change which programs a driver starts, where it looks for headers, or what it links unasked.
var choosingFlags = flagsOf(`
	-target= --target= -arch= -stdlib= -nostdinc -nostdinc++ -nostdlibinc -nobuiltininc -ffreestanding -no-canonical-prefixes
	-fno-canonical-system-headers -integrated-as -no-integrated-as -fintegrated-as -fno-integrated-as
	-m16 -m32 -m64 -mx32 -mabi=* -mcpu=* -mfpu=* -mfloat-abi=* -mthumb -marm -mbig-endian -mlittle-endian -msoft-float -mhard-float
	-fsanitize=* -fno-sanitize=* -fopenmp -fopenmp=* -allow-unsupported-compiler --allow-unsupported-compiler`)

var choosingLinkFlags = flagsOf(`
	-shared -shared-lib* -static -static-* -pie -no-pie -nopie -r -dynamiclib -bundle -nostdlib -nostdlib++ -nodefaultlibs -nostartfiles -nolibc
	-rtlib= --rtlib= -unwindlib= --unwindlib= -fuse-ld=* -flto -flto=* -fno-lto -fuse-linker-plugin -fno-use-linker-plugin -pthread -p -pg
	--coverage -fprofile-arcs -fprofile-generate -fprofile-instr-generate -fxray-instrument -fgnu-tm -fopenacc -fsplit-stack -fstack-protector*
	-ffast-math -Ofast -funsafe-math-optimizations -fobjc-arc -march=* -municode -mwindows -mconsole -mdll -mthreads
	-dlink --device-link -dlto -cudart= --cudart=`)

var choosingFolders = flagsOf(`--sysroot= -isysroot= --gcc-toolchain= --gcc-install-dir= -resource-dir= --ld-path= -ccbin= --compiler-bindir=`)

// sampleFlags returns those of some expanded arguments that a sample run needs, in a form that serves in any folder.
func sampleFlags(kind action.Kind, dir string, args []string) (flags []string) {
	for r := (flagReader{args: args}); r.next(); {
		rest := r.args
		switch name, _, joined := strings.Cut(r.arg, "="); {
		case len(r.arg) < 2 || r.arg[0] != '-' || strings.IndexByte("DIW", r.arg[1]) >= 0:
		case r.programPrefix(): // it may end in the start of a name
			flags = append(flags, "-B"+Absolute(dir, r.value)+r.value[len(strings.TrimRight(r.value, "/")):])
		case choosingFolders().takes(&r, r.arg):
			if strings.Contains(r.value, "/") || strings.Contains(name, "sysroot") && r.value != "" {
				r.value = Absolute(dir, r.value)
			}
			if joined {
				flags = append(flags, name+"="+r.value)
			} else {
				flags = append(flags, name, r.value)
			}
		case choosingFlags().takes(&r, r.arg), kind == action.Link && choosingLinkFlags().takes(&r, r.arg):
			flags = append(append(flags, r.arg), rest[:len(rest)-len(r.args)]...)
		}
	}
	return flags
}
