package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// vendor is one implementation of BLAS or LAPACK. Lists are divided by spaces.
type vendor struct {
	names           string // the values of BLA_VENDOR that choose it
	libraries, wide string // wide are those with 64-bit integers, or "-" if there are none
}

// mklVendors returns the forms of Intel's library. GNU Fortran has a calling convention and threads of its own there.
func mklVendors(s *kit.Script) []vendor {
	face, threaded, serial := "mkl_intel", " mkl_intel_thread mkl_core iomp5", " mkl_sequential mkl_core"
	if s.Enabled("Fortran") && s.Get("CMAKE_Fortran_COMPILER_ID") == "GNU" && !s.Truthy("APPLE") {
		face, threaded = "mkl_gf", " mkl_gnu_thread mkl_core gomp"
	}
	narrow, wide := face+"_lp64", face+"_ilp64"
	return []vendor{
		{"All Intel10_32", face + threaded, face + threaded},
		{"All Intel10_64lp", narrow + threaded, wide + threaded}, {"All Intel10_64lp_seq", narrow + serial, wide + serial},
		{"Intel10_64ilp", wide + threaded, wide + threaded}, {"Intel10_64ilp_seq", wide + serial, wide + serial},
		{"All Intel", "mkl", "mkl"}, {"All Intel", "mkl_ia32", "mkl_ia32"}, {"All Intel", "mkl_em64t", "mkl_em64t"},
		{"All Intel10_64_dyn", "mkl_rt", "mkl_rt"},
	}
}

// completeVendors returns the libraries that hold both BLAS and LAPACK, and come first for either.
func completeVendors() []vendor {
	return []vendor{
		{"All Goto", "goto2", "-"}, {"All FlexiBLAS", "flexiblas", "flexiblas64"}, {"All OpenBLAS", "openblas", "openblas64"},
		{"All Arm", "armpl_lp64", "armpl_ilp64"}, {"Arm_mp", "armpl_lp64_mp", "armpl_ilp64_mp"},
		{"Arm_ilp64", "armpl_ilp64", "armpl_ilp64"}, {"Arm_ilp64_mp", "armpl_ilp64_mp", "armpl_ilp64_mp"},
	}
}

// blasVendors returns the candidates in order of preference. The first is a compiler that links a BLAS unasked.
func blasVendors(s *kit.Script) []vendor {
	return slices.Concat([]vendor{{"All", "", ""}}, mklVendors(s), completeVendors(), []vendor{
		{"All FLAME", "blis", "blis64"}, {"All AOCL", "blis", "blis"}, {"AOCL_mt", "blis-mt", "blis-mt"},
		{"All ATLAS", "blas f77blas atlas", "-"}, {"All PhiPACK", "sgemm dgemm blas", "-"}, {"All CXML", "cxml", "-"}, {"All DXML", "dxml", "-"},
		{"All SunPerf", "sunperf sunmath", "-"}, {"All SCSL", "scs", "scs_i8"}, {"SCSL_mp", "scs_mp", "scs_i8_mp"},
		{"All SGIMATH", "complib.sgimath", "-"}, {"All IBMESSL", "essl", "essl6464"}, {"IBMESSL_SMP", "esslsmp", "esslsmp6464"},
		{"All ACML", "acml acml_mv", "-"}, {"All ACML_MP", "acml_mp acml_mv", "-"}, {"All Apple", "Accelerate", "-"}, {"All NAS", "vecLib", "-"},
		{"All EML", "eml", "eml_ilp64"}, {"EML_mt", "eml_mt", "-"}, {"All Fujitsu_SSL2", "fjlapack", "fjlapack_ilp64"},
		{"All NVHPC", "blas", "blas_ilp64"}, {"All Generic", "blas", "blas64"}, {"All libblastrampoline", "blastrampoline", "blastrampoline"},
	})
}

// lapackVendors is blasVendors for LAPACK, where a candidate without libraries is a BLAS that includes it.
func lapackVendors(wanted string) []vendor {
	mkl := "All Intel Intel10_32 Intel10_64lp Intel10_64lp_seq Intel10_64ilp Intel10_64ilp_seq Intel10_64_dyn"
	return slices.Concat([]vendor{{mkl, "", ""}, {mkl, "mkl_lapack", "mkl_lapack"}}, completeVendors(), []vendor{
		{"All FLAME", "flame", "-"}, {"All AOCL AOCL_mt", "flame", "flame"}, {"All SCSL", "scs", "scs_i8"},
		{"All Apple", "Accelerate", "-"}, {"All NAS", "vecLib", "-"}, {"All NVHPC", "lapack", "lapack_ilp64"},
		{"All Generic ATLAS", "lapack", "lapack64"}, {wanted, "", ""},
	})
}

// files returns the vendor's libraries, and whether it has them all.
func (v vendor) files(s *kit.Script, name string) (files []string, complete bool) {
	folders := kit.Words("PATHS", "ENV", "LD_LIBRARY_PATH", "ENV", "MKLROOT", s.List("CMAKE_"+cmp.Or(probeLanguage(s), "Fortran")+"_IMPLICIT_LINK_DIRECTORIES"))
	for library := range strings.FieldsSeq(v.libraries) {
		file := s.FindLibrary(name+"_"+value.CIdentifier(library)+"_LIBRARY", library, folders, "PATH_SUFFIXES", "lib/intel64", "lib")
		if file == "" {
			return nil, false
		}
		files = append(files, file)
	}
	return files, true
}

// wantedVendor returns BLA_VENDOR, which the environment overrides.
func wantedVendor(s *kit.Script) string {
	return cmp.Or(s.Env("BLA_VENDOR"), s.Get("BLA_VENDOR"), "All")
}

// findByPkgConfig is findImplementation for BLA_PREFER_PKGCONFIG.
func findByPkgConfig(s *kit.Script, name string, needs []string) bool {
	s.SetDefault("BLA_PKGCONFIG_"+name, strings.ToLower(name))
	s.Run("find_package", "PkgConfig", "QUIET")
	if s.Truthy("PKG_CONFIG_FOUND") {
		s.Run("pkg_check_modules", "PKGC_"+name, "QUIET", s.Get("BLA_PKGCONFIG_"+name))
	}
	if !s.Truthy("PKGC_" + name + "_FOUND") {
		return false
	}
	s.SetList(name+"_LIBRARIES", s.Get("PKGC_"+name+"_LINK_LIBRARIES"), needs)
	return true
}

// findImplementation sets <name>_LIBRARIES to the first of the vendors that has function, and reports whether one did.
func findImplementation(s *kit.Script, name, function string, vendors []vendor, needs []string) bool {
	if s.Truthy("BLA_PREFER_PKGCONFIG") && findByPkgConfig(s, name, needs) {
		return true
	}
	s.Set("BLA_VENDOR", wantedVendor(s))
	s.Unset(name + "_LIBRARIES") // an earlier call's, which may have asked for another vendor; the user's is in the cache
	if s.Truthy(name + "_LIBRARIES") {
		return true
	}
	for _, candidate := range vendors {
		switch size := s.Get("BLA_SIZEOF_INTEGER"); {
		case size == "8":
			candidate.libraries = candidate.wide
		case size == "4" && candidate.names == "All NVHPC": // its plain name leaves the size open
			candidate.libraries += "_lp64"
		}
		if candidate.libraries != "-" && slices.Contains(strings.Fields(candidate.names), s.Get("BLA_VENDOR")) && candidate.try(s, name, function, needs) {
			return true
		}
	}
	s.SetBool(name+"_LIBRARIES", false)
	return false
}

// try sets <name>_LIBRARIES if the vendor's libraries are there and have function.
func (v vendor) try(s *kit.Script, name, function string, needs []string) bool {
	isMKL, language := strings.Contains(v.names, "Intel"), probeLanguage(s)
	if isMKL && language == "" { // it needs the thread library, which is found through C
		return false
	}
	var files, system []string
	complete, static := false, s.Truthy("BLA_STATIC")
	preferringStatic(s, static, func() { files, complete = v.files(s, name) })
	works := func(ending string) bool {
		result := value.CIdentifier(strings.Join(kit.Words(name, strings.Fields(v.libraries), ending), "_"))
		if !complete || !hasProcedure(s, result, function, slices.Concat(files, needs, system)...) {
			return false
		}
		s.SetList(name+"_LIBRARIES", files, needs, system)
		return true
	}
	if isMKL {
		threads := threadLibraries(s, name)
		if !s.Truthy("WIN32") {
			system = append(threads, "-lm", "-ldl")
		}
		if static && len(files) > 1 && !s.Truthy("WIN32") && !s.Truthy("APPLE") { // MKL's archives refer to each other
			files = kit.Words("-Wl,--start-group", files, "-Wl,--end-group")
		}
	}
	if static && name == "LAPACK" && strings.Contains(v.names, "Generic") { // the reference LAPACK is Fortran, and needs its runtime
		system = []string{"-lgfortran", "-lm"}
		if works("deps_WORKS") {
			return true
		}
		system = nil
	}
	if works("WORKS") {
		return true
	}
	if name != "BLAS" || !strings.Contains(v.names, "OpenBLAS") || language == "" {
		return false
	}
	// OpenBLAS may have been built with threads or OpenMP, which an archive cannot record.
	system = threadLibraries(s, name)
	if static {
		s.FindDependency(name, "OpenMP", "COMPONENTS", language)
		system = append(s.List("OpenMP_"+language+"_LIBRARIES"), system...)
	}
	return works("threaded_WORKS")
}

func threadLibraries(s *kit.Script, of string) []string {
	if !s.Truthy("Threads_FOUND") {
		s.FindDependency(of, "Threads")
	}
	return s.List("CMAKE_THREAD_LIBS_INIT")
}

// concludeImplementation reports the search. What the compiler links unasked is found, and has no libraries.
func concludeImplementation(s *kit.Script, name string, found bool, hint string) bool {
	required := name + "_LIBRARIES"
	if found && !s.Truthy(required) {
		required = name + "_WORKS"
	}
	return s.Conclude(kit.Verdict{Name: name, Required: []string{required}, Hint: hint + ", or check BLA_VENDOR"})
}

func findBLAS(s *kit.Script) {
	// Projects go on to check for functions of their own choice, without including the module.
	if s.Enabled("Fortran") {
		s.Include("CheckFortranFunctionExists")
	} else {
		s.Include("CheckFunctionExists")
	}
	if probeLanguage(s) == "" && !s.Enabled("Fortran") {
		s.Failf("FindBLAS needs C, CXX or Fortran to be enabled")
	}
	found := findImplementation(s, "BLAS", "sgemm", blasVendors(s), nil)
	if concludeImplementation(s, "BLAS", found, "install a BLAS such as OpenBLAS") {
		s.Import(kit.Imported{Name: "BLAS::BLAS", Links: s.Get("BLAS_LIBRARIES")})
	}
}

func findLAPACK(s *kit.Script) {
	found := s.FindDependency("LAPACK", "BLAS") &&
		findImplementation(s, "LAPACK", "cheev", lapackVendors(wantedVendor(s)), s.List("BLAS_LIBRARIES"))
	if concludeImplementation(s, "LAPACK", found, "install a BLAS and a LAPACK") {
		blas := s.List("BLAS_LIBRARIES")
		own := slices.DeleteFunc(s.List("LAPACK_LIBRARIES"), func(file string) bool { return slices.Contains(blas, file) })
		s.Import(kit.Imported{Name: "LAPACK::LAPACK", Links: value.Join(append(own, "BLAS::BLAS"))})
	}
}
