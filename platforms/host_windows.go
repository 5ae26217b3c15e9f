package platforms

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/windows"
)

// Host describes the machine that ortbuild runs on.
func Host() Machine {
	version := windows.RtlGetVersion()
	return Machine{
		System:  "Windows",
		Version: fmt.Sprintf("%d.%d.%d", version.MajorVersion, version.MinorVersion, version.BuildNumber),
		// An emulated process finds the real processor under the first name.
		Processor: cmp.Or(os.Getenv("PROCESSOR_ARCHITEW6432"), os.Getenv("PROCESSOR_ARCHITECTURE"), strings.ToUpper(runtime.GOARCH)),
	}
}
