package engine

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

func availableMemory() int64 { return memoryUnder(os.DirFS("/")) }

// memoryUnder returns what the machine has to spare, or less if a control group of this process says so.
func memoryUnder(root fs.FS) int64 {
	read := func(name string) string {
		text, _ := fs.ReadFile(root, name)
		return string(text)
	}
	available := int64(math.MaxInt64 / 2)
	if _, rest, ok := strings.Cut(read("proc/meminfo"), "MemAvailable:"); ok {
		number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if kilobytes, err := strconv.ParseInt(number, 10, 64); err == nil {
			available = kilobytes << 10
		}
	}
	for line := range strings.Lines(read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		mount, limitFile := "sys/fs/cgroup", "memory.max"
		if strings.Contains(controllers, "memory") {
			mount, limitFile = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if controllers != "" {
			continue
		}
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			if limit, err := strconv.ParseInt(strings.TrimSpace(read(path.Join(mount, group, limitFile))), 10, 64); err == nil {
				available = min(available, limit-limit/10)
			}
			if group == "/" {
				break
			}
		}
	}
	return available
}
