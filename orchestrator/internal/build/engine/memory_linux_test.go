package engine

import (
	"testing"
	"testing/fstest"
)

func TestControlGroupsLimitMemory(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		8192: {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n"},
		900:  {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "5000\n", "sys/fs/cgroup/a/memory.max": "1000\n"},
		1800: {"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/1\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "2000\n"},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal: 64 kB\nMemAvailable:   8 kB\n")}}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := memoryUnder(root); got != want {
			t.Errorf("%v: %d, want %d", files, got, want)
		}
	}
}
