//go:build unix

package remote

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/digest"
)

// selfSigned returns a certificate for loopback and its key, in PEM form.
func selfSigned(t *testing.T) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

func TestCertificatesAndHeaders(t *testing.T) {
	t.Parallel()
	serverCert, serverKey := selfSigned(t)
	clientCert, clientKey := selfSigned(t)
	pair, err := tls.X509KeyPair([]byte(serverCert), []byte(serverKey))
	must(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AppendCertsFromPEM([]byte(clientCert))
	f := newFake(t, func(f *fake) {
		f.intercept = func(ctx context.Context, _ string) error {
			if given := metadata.ValueFromIncomingContext(ctx, "authorization"); !slices.Equal(given, []string{"Bearer right-secret"}) {
				return status.Errorf(codes.Unauthenticated, "unknown token %s", strings.TrimPrefix(strings.Join(given, ""), "Bearer "))
			}
			return nil
		}
	}, grpc.Creds(credentials.NewTLS(config)))
	url := "grpcs://" + f.address

	m := newMachine(t, smallProject().with(files{
		"keys/ca.pem": serverCert, "keys/cert.pem": clientCert, "keys/key.pem": clientKey,
		"keys/remote.toml": "exec = '" + url + "'\nupload = true\nca = 'ca.pem'\ncert = 'cert.pem'\nkey = 'key.pem'\n[headers]\nAuthorization = 'Bearer right-secret'\n",
	}))
	m.build("-v", "--remote-config", "keys/remote.toml").counted(2, 2, 0).warned("")
	m.require(f.count("UpdateActionResult") > 0 && !strings.Contains(m.output, "-secret"), "nothing was uploaded, or the secret was printed")
	m.env = []string{"ORTBUILD_REMOTE_HEADERS=authorization=Bearer wrong-secret"}
	m.forget().build("-v", "--remote-config", "keys/remote.toml").counted(4, 0, 0).warned("unknown token ***")
	must(t, filepath.WalkDir(m.dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		m.require(!strings.Contains(string(data), "-secret") || strings.HasSuffix(path, "remote.toml"), "%s holds a secret", path)
		return err
	}))

	keys, headers := m.dir+"/src/keys/", map[string]string{"authorization": "Bearer right-secret"}
	for warning, settings := range map[string]request.Remote{
		"unknown authority": {Cert: keys + "cert.pem", Key: keys + "key.pem"},
		"Unavailable":       {CA: keys + "ca.pem"},
		"no certificate":    {CA: keys + "key.pem"},
	} {
		settings.Cache, settings.Headers = url, headers
		c := newClient(t, settings)
		c.has(digest.Digest{})
		c.warned(warning)
	}
}

func TestWrongSettingsAreRefusedWithoutTheirSecrets(t *testing.T) {
	t.Parallel()
	f := newFake(t, nil)
	m := newMachine(t, smallProject().with(files{"bad.toml": "[headers]\nkey = my-secret\n"}))
	for want, c := range map[string][]string{
		"takes no credentials": {"", "--remote-cache", "grpc://me:my-secret@" + f.address},
		"needs the form grpc":  {"", "--remote-exec", "http://" + f.address},
		"bad.toml:2":           {"", "--remote-config", "bad.toml"},
		"needs a server":       {"", "--remote-upload"},
		"form NAME=VALUE":      {"authorization: my-secret", "--remote-cache", f.url()},
		"is malformed":         {"authorization: my-secret==", "--remote-cache", f.url()},
	} {
		m.env = []string{"ORTBUILD_REMOTE_HEADERS=" + c[0]}
		err := m.try(c[1:]...)
		m.require(err != nil && strings.Contains(m.output, want) && !strings.Contains(m.output, "my-secret"), "want an error with %q", want)
	}
	m.env = nil
	m.run("configure", "--offline", "--remote-cache", f.url()).require(f.count("GetCapabilities") == 0, "--offline used the server")
}
