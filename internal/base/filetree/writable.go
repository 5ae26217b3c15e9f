package filetree

import "os"

// CanWriteIn reports whether a file can be made in a folder, which it creates if need be.
func CanWriteIn(dir string) bool {
	if os.MkdirAll(dir, 0o777) != nil {
		return false
	}
	file, err := os.CreateTemp(dir, "*.ortbuild-tmp")
	if err != nil {
		return false
	}
	defer os.Remove(file.Name())
	return file.Close() == nil
}
