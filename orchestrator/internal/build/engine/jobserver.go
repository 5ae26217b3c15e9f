package engine

import (
	"strconv"
	"strings"
)

// jobserverAddress returns the jobserver that make's flags name, or "".
func jobserverAddress(flags string) (address string) {
	options, _, _ := strings.Cut(flags, " -- ") // variables follow
	for word := range strings.FieldsSeq(options) {
		for _, prefix := range []string{"--jobserver-auth=", "--jobserver-fds="} {
			if value, ok := strings.CutPrefix(word, prefix); ok {
				address = value
			}
		}
	}
	return address
}

// jobsInFlags returns the N of -jN in make's flags, or 0.
func jobsInFlags(flags string) (jobs int) {
	for word := range strings.FieldsSeq(flags) {
		if value, ok := strings.CutPrefix(word, "-j"); ok {
			jobs, _ = strconv.Atoi(value)
		}
	}
	return jobs
}

func jobserverFlags(jobs int, address string) string {
	if jobs <= 0 {
		return " -j --jobserver-auth=" + address
	}
	return " -j" + strconv.Itoa(jobs) + " --jobserver-auth=" + address
}
