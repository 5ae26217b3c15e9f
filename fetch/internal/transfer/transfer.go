// Package transfer downloads one URL to a file. It retries with back-off,
// resumes where an earlier attempt or process stopped, and gives up on a
// stalled connection but never on a slow one.
package transfer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"path"
	"strings"
	"syscall"
	"time"

	getter "github.com/hashicorp/go-getter/v2"

	"ortbuild/internal/api/source"
)

// Patience says how hard to try.
type Patience struct {
	Attempts int           // in a row that bring no new byte
	Backoff  time.Duration // the first pause; each next one is twice as long
	Stall    time.Duration
	// Glance is the wait for a first answer when a stored copy can stand in.
	Glance time.Duration
}

// Pause waits before the attempt after so many failures, for at least minimum.
func (p Patience) Pause(ctx context.Context, failures int, minimum time.Duration) error {
	const longest = time.Minute
	select {
	case <-time.After(min(max(p.Backoff<<min(max(failures-1, 0), 16), minimum), longest)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Request is one download.
type Request struct {
	URL    string
	Access source.Access
	Env    []string
	// Dir holds what has arrived so far. The caller keeps others out of it, and removes it after success.
	Dir string
	// Verified says that the caller checks a hash, so resuming is safe even
	// when the server cannot vouch that the file is still the same.
	Verified bool
	// Spare says that the caller has a copy to fall back on. Then a server that
	// does not begin to send the file is given little time and no second attempt.
	Spare bool
	// Unless names a version that is not wanted again.
	Unless Version
	Patience
	Progress func(done, total int64)
	Retrying func(reason string)
}

// Result is a finished download.
type Result struct {
	File    string // inside the request's Dir
	Resumed bool   // it came in several pieces
	Version Version
}

// ErrUnchanged says that the server still has the version that the request named.
var ErrUnchanged = errors.New("not modified")

// Get downloads a file. Its errors are ErrUnchanged, *source.TransferError or the context's.
func Get(ctx context.Context, request Request) (Result, error) {
	request.Stall = cmp.Or(request.Access.Stall, request.Stall)
	limited := ctx
	if timeout := request.Access.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, timeout,
			&failure{code: source.CodeTimeout, reason: fmt.Sprintf("not finished within the TIMEOUT of %s", timeout)})
		defer cancel()
	}
	result, err := get(limited, &request)
	switch {
	case err == nil || errors.Is(err, ErrUnchanged):
		return result, err
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		err = context.Cause(limited)
	}
	problem := classify(err)
	return Result{}, &source.TransferError{
		URL: request.Access.Show(request.URL), Code: problem.code, Reason: request.Access.Conceal(problem.reason, request.URL),
		Refused: problem.code == source.CodeHTTP && !problem.transient,
	}
}

func get(ctx context.Context, request *Request) (Result, error) {
	address, err := parse(request.URL)
	if err != nil || address.Host == "" {
		return Result{}, &failure{code: source.CodeBadURL, reason: "the URL is malformed"}
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		return Result{}, &failure{code: source.CodeProtocol, reason: "only http, https and file URLs are supported"}
	}
	network, err := newNetwork(address, request.Access, request.Env)
	if err != nil {
		return Result{}, err
	}
	defer network.CloseIdleConnections()
	have := pieces{dir: request.Dir}
	for failures, furthest := 0, have.size(); ; {
		var result Result
		err := try(ctx, request, address, network, &result.Version)
		if err == nil {
			result.File, result.Resumed, err = have.join()
			return result, err
		}
		if errors.Is(err, ErrUnchanged) {
			return Result{}, ErrUnchanged
		}
		failures++
		if have.size() > furthest {
			furthest, request.Spare = have.size(), false
			if request.Verified || have.validator() != "" {
				failures = 0
			}
		}
		problem := classify(err)
		if !problem.transient || request.Spare || ctx.Err() != nil {
			return Result{}, problem
		}
		if failures >= request.Attempts {
			problem.reason += fmt.Sprintf(" (tried %d times)", failures)
			return Result{}, problem
		}
		request.Retrying(request.Access.Conceal(problem.reason, request.URL))
		if err := request.Pause(ctx, failures, problem.retryAfter); err != nil {
			return Result{}, err
		}
	}
}

// parse reads a URL whose login may have characters that package url refuses.
func parse(text string) (*url.URL, error) {
	parts := source.Split(text)
	login := parts.Login
	parts.Login, parts.Fragment, parts.Query = "", "", strings.ReplaceAll(parts.Query, " ", "%20")
	address, err := url.Parse(parts.String())
	if err != nil || login == "" {
		return address, err
	}
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	user, password, given := strings.Cut(login, ":")
	address.User = url.User(unescape(user))
	if given {
		address.User = url.UserPassword(unescape(user), unescape(password))
	}
	return address, nil
}

// try makes one request, whose body becomes the next piece.
func try(ctx context.Context, request *Request, address *url.URL, network *network, version *Version) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := func(limit time.Duration) *time.Timer {
		return time.AfterFunc(limit, func() {
			cancel(&failure{code: source.CodeTimeout, reason: fmt.Sprintf("no data for %s", limit), transient: true})
		})
	}
	first := request.Stall
	if request.Spare {
		first = min(first, request.Glance)
	}
	opening, watchdog := silence(first), silence(request.Stall)
	defer opening.Stop()
	defer watchdog.Stop()

	next, err := newAttempt(request, address, network, func() {
		opening.Stop()
		watchdog.Reset(request.Stall)
	})
	if err != nil {
		return err
	}
	client := getter.Client{
		Decompressors: map[string]getter.Decompressor{},
		Getters:       []getter.Getter{&getter.HttpGetter{Client: next.client(), DoNotCheckHeadFirst: true, XTerraformGetDisabled: true}},
	}
	// go-getter gives meanings of its own to "//" and to the query, so it sees
	// neither; the attempt restores the exact address.
	plain := url.URL{Scheme: address.Scheme, Host: address.Host, Path: path.Clean("/" + address.Path)}
	_, err = client.Get(ctx, &getter.Request{Src: plain.String(), Dst: next.have.path(next.offset), GetMode: getter.ModeFile})
	*version = next.version
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// failure is why an attempt failed, and whether another may do better.
type failure struct {
	code       int
	reason     string
	transient  bool
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.reason }

func classify(err error) *failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	problem := &failure{code: source.CodeReceive, reason: err.Error(), transient: true}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		problem.code, problem.transient = source.CodeNoHost, lookup.IsTimeout
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		problem.code, problem.transient = source.CodeCertificate, false
	} else if _, ok := errors.AsType[*fs.PathError](err); ok {
		problem.transient = false
	} else if operation, ok := errors.AsType[*net.OpError](err); ok && (operation.Op == "dial" || operation.Op == "proxyconnect") {
		problem.code, problem.transient = source.CodeNoConnect, !errors.Is(err, syscall.ENETUNREACH)
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrShortWrite) {
		problem.code, problem.reason = source.CodePartial, "the connection closed early"
	}
	return problem
}
