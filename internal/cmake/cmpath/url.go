package cmpath

import (
	"path"
	"strings"
)

// URLName returns the file name of a URL or a path: its last component, without
// the query. Keys in the store and names in lock files hold it, so the rule must not change.
func URLName(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return path.Base(address)
}
