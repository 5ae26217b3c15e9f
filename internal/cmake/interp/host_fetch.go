package interp

// Fetcher brings dependencies.
type Fetcher interface{}
