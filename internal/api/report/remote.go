package report

// Remote is what passed between a build and its servers.
type Remote struct {
	Hits          int   `json:"hits"` // results that the remote cache supplied
	BytesSent     int64 `json:"bytes_sent"`
	BytesReceived int64 `json:"bytes_received"`
}

// plus returns the sum, which is nil if both are.
func (r *Remote) plus(other *Remote) *Remote {
	if other == nil {
		return r
	}
	sum := *other
	if r != nil {
		sum = Remote{r.Hits + sum.Hits, r.BytesSent + sum.BytesSent, r.BytesReceived + sum.BytesReceived}
	}
	return &sum
}

func addReasons(sum *map[string]int, more map[string]int) {
	for reason, count := range more {
		if *sum == nil {
			*sum = map[string]int{}
		}
		(*sum)[reason] += count
	}
}

// Bundle is what a file of `cache export` holds.
type Bundle struct {
	Results, Probes int
	Bytes           int64 // of the results' files
}
