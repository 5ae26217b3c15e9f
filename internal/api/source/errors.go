package source

import (
	"fmt"
	"strings"
)

// The codes of a TransferError. They are curl's, because projects test the
// STATUS of file(DOWNLOAD) against them.
const (
	CodeProtocol    = 1
	CodeBadURL      = 3
	CodeNoHost      = 6
	CodeNoConnect   = 7
	CodePartial     = 18
	CodeHTTP        = 22
	CodeTimeout     = 28
	CodeNoFile      = 37
	CodeRedirects   = 47
	CodeReceive     = 56
	CodeCertificate = 60
	CodeBadCAFile   = 77
)

// TransferError is a failure to get content from one place.
type TransferError struct {
	URL    string // free of credentials
	Code   int
	Reason string
	// Refused says that the server was reached, and answered that it will not give the content.
	Refused bool
}

func (e *TransferError) Error() string { return e.URL + ": " + e.Reason }

// MismatchError is a file whose hash is not the expected one.
type MismatchError struct {
	URL              string // free of credentials
	Expected, Actual Hash
	KeptAt           string // where the file can be examined
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("%s has the wrong hash\n  expected: %s\n  actual:   %s\n  the file is kept at %s",
		e.URL, e.Expected, e.Actual, e.KeptAt)
}

// OfflineError is content that only the network could give.
type OfflineError struct {
	URL    string   // free of credentials
	Looked []string // the places searched
}

func (e *OfflineError) Error() string {
	return fmt.Sprintf("%s is not available offline; looked in %s", e.URL, strings.Join(e.Looked, " and "))
}
