package transfer

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bgentry/go-netrc/netrc"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/proc"
)

// network sends requests with the user's proxy, certificates and credentials.
type network struct {
	*http.Transport
	origin *url.URL
	access source.Access
	logins *netrc.Netrc // may be nil
}

func newNetwork(origin *url.URL, access source.Access, env []string) (*network, error) {
	security, err := tlsConfig(access, env)
	if err != nil {
		return nil, err
	}
	logins, err := readNetrc(access, env)
	if err != nil {
		return nil, err
	}
	// Without DisableCompression, a .tar.gz served with Content-Encoding would lose its hash.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: security, DisableCompression: true}
	return &network{Transport: transport, origin: origin, access: access, logins: logins}, nil
}

// send adds credentials to a request that it may change. The project's headers
// and password go only to the server that it named, never where that redirects.
func (n *network) send(request *http.Request) (*http.Response, error) {
	request.Header.Set("User-Agent", "ortbuild")
	request.Header.Set("Accept", "*/*")
	downgraded := n.origin.Scheme == "https" && request.URL.Scheme != "https"
	if n.logins != nil && !downgraded {
		if machine := n.logins.FindMachine(request.URL.Hostname()); machine != nil && (!machine.IsDefault() || n.access.Netrc != "") {
			request.SetBasicAuth(machine.Login, machine.Password)
		}
	}
	if request.URL.Host != n.origin.Host || downgraded {
		return n.RoundTrip(request)
	}
	if n.access.User != "" || n.access.Password != "" {
		request.SetBasicAuth(n.access.User, n.access.Password)
	} else if user := n.origin.User; user != nil && n.access.Netrc != "REQUIRED" {
		if password, given := user.Password(); given || request.Header.Get("Authorization") == "" {
			request.SetBasicAuth(user.Username(), password)
		}
	}
	given := http.Header{}
	for _, header := range n.access.Headers {
		name, text, _ := strings.Cut(header, ":")
		given.Add(strings.TrimSpace(name), strings.TrimSpace(text))
	}
	for name, texts := range given {
		request.Header[name] = texts
	}
	return n.RoundTrip(request)
}

func tlsConfig(access source.Access, env []string) (*tls.Config, error) {
	versions := map[string]uint16{"": 0, "1.0": tls.VersionTLS10, "1.1": tls.VersionTLS11, "1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}
	version, known := versions[access.TLSVersion]
	if !known {
		return nil, &failure{code: source.CodeCertificate, reason: fmt.Sprintf("TLS_VERSION %q is none of 1.0, 1.1, 1.2, 1.3", access.TLSVersion)}
	}
	config := &tls.Config{InsecureSkipVerify: access.Insecure, MinVersion: version}
	file := CAFile(access, env)
	if file == "" || access.Insecure {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	if text, err := os.ReadFile(file); err != nil || !config.RootCAs.AppendCertsFromPEM(text) {
		return nil, &failure{code: source.CodeBadCAFile, reason: "no certificates can be read from " + file}
	}
	return config, nil
}

// CAFile returns the file of certificates that replaces the system's, or "".
func CAFile(access source.Access, env []string) string {
	return cmp.Or(access.CAFile, proc.Getenv(env, "CURL_CA_BUNDLE"), proc.Getenv(env, "SSL_CERT_FILE"))
}

// ownNetrc returns the user's netrc file, or "" for a user without a home.
func ownNetrc(env []string) string {
	home, name := proc.Getenv(env, "HOME"), ".netrc"
	if runtime.GOOS == "windows" {
		home, name = proc.Getenv(env, "USERPROFILE"), "_netrc"
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, name)
}

func readNetrc(access source.Access, env []string) (*netrc.Netrc, error) {
	if access.Netrc == "IGNORED" {
		return nil, nil
	}
	file := cmp.Or(access.NetrcFile, proc.Getenv(env, "NETRC"), ownNetrc(env))
	logins, err := netrc.ParseFile(file)
	switch {
	case err == nil:
		return logins, nil
	case access.Netrc != "REQUIRED":
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, &failure{code: source.CodeNoFile, reason: "NETRC is REQUIRED, but there is no " + cmp.Or(file, "home folder")}
	}
	// The parser's own message may quote a password.
	return nil, &failure{code: source.CodeNoFile, reason: file + " cannot be read as a netrc file"}
}
