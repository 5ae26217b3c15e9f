package form

import (
	"fmt"
	"slices"
	"strings"
)

// RegistryView returns an error unless view names a view of the Windows registry.
func RegistryView(view string) error {
	views := []string{"64", "32", "64_32", "32_64", "HOST", "TARGET", "BOTH"}
	if slices.Contains(views, view) {
		return nil
	}
	return fmt.Errorf("the view of the registry is %q, but must be one of %s", view, strings.Join(views, ", "))
}
