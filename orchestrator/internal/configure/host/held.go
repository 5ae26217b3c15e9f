package host

// Held returns, by path, what a dry run would have put on disk: the content of
// each file and link, and the identity of each mounted tree.
func (h *Host) Held() map[string]string {
	h.mu.Lock()
	defer h.mu.Unlock()
	held := map[string]string{}
	for name, n := range h.held.nodes {
		if !n.removed && !n.mode.IsDir() {
			held[name] = string(n.data)
		}
	}
	for _, m := range h.mounts {
		held[m.dest] = m.identity
	}
	return held
}
