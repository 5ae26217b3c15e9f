package report

// Cache is what the store holds.
type Cache struct {
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	Limit   int64  `json:"limit"`
	Bytes   int64  `json:"bytes"`
	Blobs   Usage  `json:"blobs"`
	Results Usage  `json:"results"`
	Records Usage  `json:"records"`
	Sources Usage  `json:"sources"`
}

// Usage counts entries of the store and their bytes.
type Usage struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}
