package request

import (
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Remote says which servers of the Remote Execution API to use, and how.
type Remote struct {
	Cache, Exec string // URLs; without Cache, Exec is the cache too
	Upload      bool
	Instance    string
	Properties  map[string]string // choose the workers
	Jobs        int               // 0 is the default
	Timeout     time.Duration     // 0 is the default

	CA, Cert, Key string            // PEM files
	Headers       map[string]string // secret
	Config        string            // the file that some of these came from
}

// Used reports whether there is a server.
func (r Remote) Used() bool { return r.Cache != "" || r.Exec != "" }

// Environ returns the variables that give a nested ortbuild the same settings.
// The headers are not among them: it finds those where this one did.
func (r Remote) Environ() map[string]*string {
	var properties []string
	for _, name := range slices.Sorted(maps.Keys(r.Properties)) {
		properties = append(properties, name+"="+r.Properties[name])
	}
	variables := map[string]*string{}
	for name, text := range map[string]string{
		"CACHE": r.Cache, "EXEC": r.Exec, "UPLOAD": strconv.FormatBool(r.Upload), "INSTANCE": r.Instance, "PROPERTY": strings.Join(properties, "\n"),
		"JOBS": strconv.Itoa(r.Jobs), "CA": r.CA, "CERT": r.Cert, "KEY": r.Key, "CONFIG": r.Config,
	} {
		variables["ORTBUILD_REMOTE_"+name] = &text
	}
	return variables
}

// ParseEndpoint reads grpc://HOST[:PORT] or grpcs://HOST[:PORT]. Its errors do not repeat the text, which may hold a password.
func ParseEndpoint(text string) (address string, secure bool, err error) {
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Scheme != "grpc" && parsed.Scheme != "grpcs" || parsed.Hostname() == "":
		return "", false, errors.New("needs the form grpc://HOST:PORT, or grpcs://HOST:PORT for TLS")
	case parsed.User != nil || parsed.RawQuery != "":
		return "", false, errors.New("takes no credentials; give them in ORTBUILD_REMOTE_HEADERS")
	case strings.Trim(parsed.Path, "/") != "":
		return "", false, errors.New("takes no path; name an instance with --remote-instance")
	}
	secure, port := parsed.Scheme == "grpcs", parsed.Port()
	if port == "" {
		port = "80"
		if secure {
			port = "443"
		}
	}
	return net.JoinHostPort(parsed.Hostname(), port), secure, nil
}
