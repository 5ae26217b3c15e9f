package interp

// Prober asks the compilers.
type Prober interface{}
