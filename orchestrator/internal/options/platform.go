package options

import (
	"slices"

	"ortbuild/internal/request"
)

func (r *Resolved) applyPlatform(world World, c request.Configuration, _ *Profile) error {
	if c.Platform == "" && !slices.Contains(c.Features, "wasm") {
		return nil
	}
	return request.Usagef("--platform and --wasm are not available yet; use --toolchain FILE")
}
