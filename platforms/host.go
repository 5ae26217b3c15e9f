// Package platforms knows what each operating system and processor calls
// things: file prefixes and suffixes, where libraries are searched for, and
// the targets that --platform names. It runs no process.
package platforms

// Machine names a system as CMAKE_SYSTEM_NAME, CMAKE_SYSTEM_VERSION and CMAKE_SYSTEM_PROCESSOR do.
type Machine struct {
	System, Version, Processor string
}
