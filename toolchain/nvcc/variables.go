package nvcc

import "strings"

// Variables returns the names of those in the environment by which nvcc or its own steps may make other code.
// Most are nvcc.profile's, which the environment presets. A test holds the list to what the toolkits ask for.
func Variables() []string {
	return strings.Fields(`NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN compiler-bindir
		CUDAFE_FLAGS NVVM_FLAGS PTXAS_FLAGS OCG_FLAGS NVLINK_FLAGS LLVMC_FLAGS LLVMDIS_FLAGS NVASM_FLAGS NVDISASM_FLAGS
		INCLUDES SYSTEM_INCLUDES LIBRARIES CICC_PATH NVVMIR_LIBRARY_DIR ` + stepVariables)
}

// stepVariables are read by the steps themselves, so that no dry run shows them.
const stepVariables = "NV_NVVM_VERSION NVVMCCWIZ NVVM_IR_VER_CHK LLVM_OVERRIDE_PRODUCER EDG_BASE EDG_MODULES_PATH USR_INCLUDE"
