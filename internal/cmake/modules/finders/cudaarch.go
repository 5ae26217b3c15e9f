package finders

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

const commonArchitectures = "5.3 6.0 6.1 7.0 7.5 8.0 8.6 8.6+PTX"

// architecturesModule is FindCUDA/select_compute_arch, which projects that use the CUDA language include by itself.
func architecturesModule(s *kit.Script) {
	s.SetList("CUDA_COMMON_GPU_ARCHITECTURES", strings.Fields(commonArchitectures))
	s.SetList("CUDA_ALL_GPU_ARCHITECTURES", strings.Fields("3.5 3.7 5.0 5.2 5.3 6.0 6.1 6.2 7.0 7.2 7.5 8.0 8.6"))
	s.SetList("CUDA_KNOWN_GPU_ARCHITECTURES", strings.Fields("Kepler Maxwell Kepler+Tegra Kepler+Tesla Maxwell+Tegra Pascal Volta Turing Ampere"))
	s.Function("cuda_select_nvcc_arch_flags", 1, selectArchFlags)
	s.Function("cuda_detect_installed_gpus", 1, func(s *kit.Script, args []string) { s.SetList(args[0], installedArchitectures(s)) })
}

// installedArchitectures returns those of the machine's GPUs or, if it has none, the common ones.
func installedArchitectures(s *kit.Script) []string {
	if present := interp.PresentGPUs(s.Host); len(present) > 0 {
		return present
	}
	return strings.Fields(commonArchitectures)
}

// selectArchFlags is cuda_select_nvcc_arch_flags.
func selectArchFlags(s *kit.Script, args []string) {
	wanted := strings.Fields(cmp.Or(strings.Join(kit.Expand(args[1:]), " "), "Auto"))
	switch strings.Join(wanted, " ") {
	case "Auto":
		wanted = installedArchitectures(s)
	case "Common":
		wanted = strings.Fields(commonArchitectures)
	case "All": // without those that no supported nvcc has
		wanted = slices.DeleteFunc(s.List("CUDA_ALL_GPU_ARCHITECTURES"), func(arch string) bool { return strings.HasPrefix(arch, "3.") })
	}
	families := map[string]string{
		"Fermi": "2.0 2.1", "Kepler": "3.0 3.5", "Kepler+Tegra": "3.2", "Kepler+Tesla": "3.7", "Maxwell": "5.0 5.2", "Maxwell+Tegra": "5.3",
		"Pascal": "6.0 6.1", "Volta": "7.0", "Turing": "7.5", "Ampere": "8.0",
	}
	var code, ptx, readable []string
	for _, word := range wanted {
		name, wantsPTX := strings.CutSuffix(word, "+PTX")
		newest := ""
		for arch := range strings.FieldsSeq(strings.ReplaceAll(cmp.Or(families[name], name), ".", "")) {
			binary, virtual, _ := strings.Cut(strings.TrimSuffix(arch, ")"), "(")
			if kit.Capture(binary, `^([0-9]+a?)$`) == "" {
				s.Failf("unknown CUDA architecture %s", word)
			}
			code, readable = append(code, "-gencode;arch=compute_"+cmp.Or(virtual, binary)+",code=sm_"+binary), append(readable, "sm_"+binary)
			newest = binary
		}
		if wantsPTX {
			ptx = append(ptx, newest)
		}
	}
	for _, arch := range ptx {
		code, readable = append(code, "-gencode;arch=compute_"+arch+",code=compute_"+arch), append(readable, "compute_"+arch)
	}
	s.Set(args[0], value.Join(distinct.Of(code)))
	s.Set(args[0]+"_readable", strings.Join(distinct.Of(readable), " "))
}
