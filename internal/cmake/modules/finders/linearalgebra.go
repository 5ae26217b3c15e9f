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
		{"All FLAME", "blis", "-"}, {"All AOCL", "blis", "blis"}, {"AOCL_mt", "blis-mt", "blis-mt"},
		{"All ATLAS", "blas f77blas atlas", "-"}, {"All PhiPACK", "sgemm dgemm blas", "-"}, {"All CXML", "cxml", "-"}, {"All DXML", "dxml", "-"},
		{"All SunPerf", "sunperf sunmath", "-"}, {"All SCSL", "scs", "scs_i8"}, {"SCSL_mp", "scs_mp", "scs_i8_mp"},
		{"All SGIMATH", "complib.sgimath", "-"}, {"All IBMESSL", "essl", "essl6464"}, {"IBMESSL_SMP", "esslsmp", "esslsmp6464"},
		{"All ACML", "acml acml_mv", "-"}, {"All ACML_MP", "acml_mp acml_mv", "-"}, {"All Apple", "Accelerate", "-"}, {"All NAS", "vecLib", "-"},
		{"All EML", "eml", "eml_ilp64"}, {"EML_mt", "eml_mt", "-"}, {"All Fujitsu_SSL2", "fjlapack", "-"},
		{"All NVHPC", "blas", "blas_ilp64"}, {"All libblastrampoline", "blastrampoline", "blastrampoline"}, {"All Generic", "blas", "blas64"},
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
	s.Set("BLA_VENDOR", cmp.Or(s.Env("BLA_VENDOR"), s.Get("BLA_VENDOR"), "All"))
	return s.Get("BLA_VENDOR")
}

// findImplementation sets <name>_LIBRARIES to the first of the vendors that has function, and reports whether one did.
func findImplementation(s *kit.Script, name, function string, vendors []vendor, needs []string) bool {
	wanted := wantedVendor(s)
	if s.Truthy(name + "_LIBRARIES") {
		return true
	}
	if module := cmp.Or(s.Get("BLA_PKGCONFIG_"+name), strings.ToLower(name)); s.Truthy("BLA_PREFER_PKGCONFIG") {
		s.Run("find_package", "PkgConfig", "QUIET")
		s.Run("pkg_check_modules", "PKGC_"+name, "QUIET", module)
		if s.Truthy("PKGC_" + name + "_FOUND") {
			s.Set(name+"_LIBRARIES", s.Get("PKGC_"+name+"_LINK_LIBRARIES"))
			return true
		}
	}
	for _, candidate := range vendors {
		if s.Get("BLA_SIZEOF_INTEGER") == "8" {
			candidate.libraries = candidate.wide
		}
		if candidate.libraries == "-" || !slices.Contains(strings.Fields(candidate.names), wanted) {
			continue
		}
		var files, system []string
		complete := false
		preferringStatic(s, s.Truthy("BLA_STATIC"), func() { files, complete = candidate.files(s, name) })
		if strings.Contains(candidate.names, "Intel") && !s.Truthy("WIN32") {
			system = kit.Expand([]string{s.Get("CMAKE_THREAD_LIBS_INIT"), "-lm", "-ldl"})
		}
		result := value.CIdentifier(strings.Join(kit.Words(name, strings.Fields(candidate.libraries), "WORKS"), "_"))
		if complete && hasProcedure(s, result, function, slices.Concat(files, needs, system)...) {
			s.SetList(name+"_LIBRARIES", files, needs, system)
			return true
		}
	}
	return false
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
	if probeLanguage(s) != "" {
		s.FindDependency("BLAS", "Threads")
	} else if !s.Enabled("Fortran") {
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
