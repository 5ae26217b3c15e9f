package fetch

import "ortbuild/fetch/internal/transfer"

// Patience lets a test shorten the waits of a Fetcher that it has not used yet.
func (f *Fetcher) Patience() *transfer.Patience { return &f.patience }
