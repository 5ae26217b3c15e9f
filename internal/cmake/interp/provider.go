package interp

// DependencyProvider is what cmake_language(SET_DEPENDENCY_PROVIDER) chose. State holds it.
type DependencyProvider struct {
	Command string // "" when there is no provider
	// Methods holds FIND_PACKAGE, FETCHCONTENT_MAKEAVAILABLE_SERIAL or both.
	Methods []string
}
