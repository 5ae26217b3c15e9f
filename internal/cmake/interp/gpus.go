package interp

import (
	"bytes"
	"strings"
	"time"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/proc"
)

// PresentGPUs returns the compute capabilities, such as 8.6, of this machine's GPUs; none if the driver does not tell.
func PresentGPUs(processes Processes) []string {
	var answer bytes.Buffer
	exits, err := processes.Run([]proc.Spec{{
		Args: []string{"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"}, Stdout: &answer,
	}}, 20*time.Second)
	if err != nil || exits[0].Code != 0 || strings.Trim(answer.String(), "0123456789. \r\n") != "" {
		return nil
	}
	return distinct.InPlace(strings.Fields(answer.String()))
}
