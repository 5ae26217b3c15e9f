package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// vendor is one implementation of BLAS or LAPACK, and the libraries it consists of.
type vendor struct{ name, libraries string }

func blasVendors(s *kit.Script) []vendor {
	threaded := " mkl_intel_thread mkl_core iomp5"
	wide := ""
	if s.Get("BLA_SIZEOF_INTEGER") == "8" {
		wide = "64"
	}
	return []vendor{
		{"Intel10_64lp", "mkl_intel_lp64" + threaded}, {"Intel10_64lp_seq", "mkl_intel_lp64 mkl_sequential mkl_core"},
		{"Intel10_64ilp", "mkl_intel_ilp64" + threaded}, {"Intel10_64ilp_seq", "mkl_intel_ilp64 mkl_sequential mkl_core"},
		{"Intel10_64_dyn", "mkl_rt"}, {"Goto", "goto2"}, {"FlexiBLAS", "flexiblas" + wide}, {"OpenBLAS", "openblas" + wide},
		{"Arm", "armpl_lp64"}, {"Arm_mp", "armpl_lp64_mp"}, {"FLAME", "blis"}, {"ATLAS", "blas f77blas atlas"},
		{"IBMESSL", "essl"}, {"Apple", "Accelerate"}, {"NAS", "vecLib"}, {"Generic", "blas" + wide},
	}
}

// findImplementation sets <name>_LIBRARIES to the first of the vendors that has function, and reports whether one did.
func findImplementation(s *kit.Script, name, function string, vendors []vendor, needs []string) bool {
	wanted := cmp.Or(s.Env("BLA_VENDOR"), s.Get("BLA_VENDOR"), "All")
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
		if wanted != "All" && candidate.name != "" && candidate.name != wanted || wanted == "All" && strings.Contains(candidate.name, "ilp") {
			continue
		}
		var files []string
		preferringStatic(s, s.Truthy("BLA_STATIC"), func() {
			for library := range strings.FieldsSeq(candidate.libraries) {
				files = append(files, s.FindLibrary(name+"_"+library+"_LIBRARY", library, "PATHS", "ENV", "LD_LIBRARY_PATH", "ENV", "MKLROOT",
					"PATH_SUFFIXES", "lib/intel64", "lib"))
			}
		})
		var system []string
		if strings.HasPrefix(candidate.name, "Intel") || candidate.libraries == "" && (wanted == "All" || strings.HasPrefix(wanted, "Intel")) {
			system = kit.Expand([]string{s.Get("CMAKE_THREAD_LIBS_INIT"), "-lm", "-ldl"})
		}
		if s.Truthy("WIN32") {
			system = nil
		}
		result := strings.Join(kit.Words(name, strings.Fields(candidate.libraries), "WORKS"), "_")
		if !slices.Contains(files, "") && hasProcedure(s, result, function, slices.Concat(files, needs, system)...) {
			s.SetList(name+"_LIBRARIES", files, needs, system)
			return true
		}
	}
	return false
}

func findBLAS(s *kit.Script) {
	if probeLanguage(s) != "" {
		s.FindDependency("BLAS", "Threads")
	} else if !s.Enabled("Fortran") {
		s.Failf("FindBLAS needs C, CXX or Fortran to be enabled")
	}
	findImplementation(s, "BLAS", "sgemm", blasVendors(s), nil)
	if s.Conclude(kit.Verdict{Name: "BLAS", Required: []string{"BLAS_LIBRARIES"}, Hint: "install a BLAS such as OpenBLAS, or check BLA_VENDOR"}) {
		s.Import(kit.Imported{Name: "BLAS::BLAS", Links: s.Get("BLAS_LIBRARIES")})
	}
}

func findLAPACK(s *kit.Script) {
	if s.FindDependency("LAPACK", "BLAS") {
		// One candidate has no library of its own: many a BLAS includes LAPACK.
		vendors := []vendor{{"", ""}, {"FLAME", "flame"}, {"", "lapack"}}
		if cmp.Or(s.Env("BLA_VENDOR"), s.Get("BLA_VENDOR")) == "OpenBLAS" && s.Get("BLA_SIZEOF_INTEGER") != "8" {
			vendors = slices.Insert(vendors, 0, vendor{"OpenBLAS", "openblas"})
		}
		findImplementation(s, "LAPACK", "cheev", vendors, s.List("BLAS_LIBRARIES"))
	}
	if s.Conclude(kit.Verdict{Name: "LAPACK", Required: []string{"LAPACK_LIBRARIES"}, Hint: "install a BLAS and a LAPACK, or check BLA_VENDOR"}) {
		blas := s.List("BLAS_LIBRARIES")
		own := slices.DeleteFunc(s.List("LAPACK_LIBRARIES"), func(file string) bool { return slices.Contains(blas, file) })
		s.Import(kit.Imported{Name: "LAPACK::LAPACK", Links: value.Join(append(own, "BLAS::BLAS"))})
	}
}
