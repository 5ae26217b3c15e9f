//go:build !windows

package files

// decodeOutput changes nothing: ENCODING means something only on Windows.
func decodeOutput(output, _ string) string { return output }
