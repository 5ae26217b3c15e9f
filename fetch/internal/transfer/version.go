package transfer

import (
	"net/http"
	"net/url"
	"time"

	"ortbuild/internal/base/digest"
)

// Version is how a server knows one state of a file. The zero value names none.
type Version struct {
	// Of is a digest of the URL that answered, after any redirects. No other URL is asked about this version.
	Of   string `json:"of,omitempty"`
	ETag string `json:"etag,omitempty"`
	Date string `json:"date,omitempty"`
}

func versionOf(address *url.URL, response *http.Response) Version {
	version := Version{ETag: response.Header.Get("ETag")}
	if version.ETag == "" {
		// A file that was sent in the second of its date can change again and keep that date.
		modified, err := http.ParseTime(response.Header.Get("Last-Modified"))
		sent, _ := http.ParseTime(response.Header.Get("Date"))
		if err != nil || sent.Sub(modified) < time.Second {
			return Version{}
		}
		version.Date = response.Header.Get("Last-Modified")
	}
	version.Of = version.subject(address)
	return version
}

// subject leaves the query out for an ETag, since redirects to signed URLs have a new one each time.
func (v Version) subject(address *url.URL) string {
	query := address.RawQuery
	if v.ETag != "" {
		query = ""
	}
	return digest.Strings(address.Host, address.Path, query).String()[:32]
}

// addTo makes request conditional, and reports whether it could.
func (v Version) addTo(request *http.Request) bool {
	switch {
	case v.Of != v.subject(request.URL):
		return false
	case v.ETag != "":
		request.Header.Set("If-None-Match", v.ETag)
	default:
		request.Header.Set("If-Modified-Since", v.Date)
	}
	return true
}
