package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/api/source"
)

// overlap is how many bytes a resumed request asks for again, to see that the
// server really continues the same file at the same place.
const overlap = 256

// attempt is the http.RoundTripper of one try. It lets through only a body
// that continues the pieces.
type attempt struct {
	request *Request
	address *url.URL
	network *network
	alive   func()

	have   pieces
	offset int64
	tail   []byte

	version Version // of the final response
}

func newAttempt(request *Request, address *url.URL, network *network, alive func()) (*attempt, error) {
	a := &attempt{request: request, address: address, network: network, alive: alive, have: pieces{request.Dir}}
	a.offset = a.have.size()
	if a.offset == 0 || request.Access.Range != "" || !request.Verified && a.have.validator() == "" {
		a.offset = 0
		return a, a.have.discard()
	}
	var err error
	a.tail, err = a.have.tail(overlap)
	return a, err
}

func (a *attempt) client() *http.Client {
	return &http.Client{Transport: a, CheckRedirect: func(_ *http.Request, earlier []*http.Request) error {
		const mostRedirects = 30
		if len(earlier) > mostRedirects {
			return &failure{code: source.CodeRedirects, reason: "too many redirects"}
		}
		return nil
	}}
}

func (a *attempt) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Response == nil {
		request.URL = a.address
	}
	request.Header.Del("Referer")
	if a.request.Access.Range != "" {
		request.Header.Set("Range", "bytes="+a.request.Access.Range)
	} else if a.offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", a.offset-int64(len(a.tail))))
		if validator := a.have.validator(); validator != "" {
			request.Header.Set("If-Range", validator)
		}
	}
	conditional := a.offset == 0 && a.request.Unless.addTo(request)
	response, err := a.network.send(request)
	if err != nil {
		return nil, err
	}
	a.alive()
	if conditional && response.StatusCode == http.StatusNotModified {
		response.Body.Close()
		return nil, ErrUnchanged
	}
	a.version = versionOf(request.URL, response)
	if response.StatusCode/100 == 3 && response.Header.Get("Location") != "" {
		return response, nil
	}
	total, err := a.accept(response)
	if err != nil {
		response.Body.Close()
		return nil, err
	}
	response.StatusCode, response.ContentLength = http.StatusOK, -1
	response.Body = &watchedBody{ReadCloser: response.Body, attempt: a, done: a.offset, total: total}
	return response, nil
}

// accept checks a final response and returns the size of the whole file, or 0.
func (a *attempt) accept(response *http.Response) (int64, error) {
	status := response.StatusCode
	switch {
	case a.offset > 0 && status == http.StatusPartialContent:
		return a.acceptRest(response)
	case a.offset > 0 && (status/100 == 2 || status == http.StatusRequestedRangeNotSatisfiable):
		return 0, a.restart("the server did not resume the download")
	case status == http.StatusPartialContent && a.request.Access.Range == "":
		return 0, &failure{code: source.CodePartial, reason: "the server sent a part of the file unasked", transient: true}
	case status/100 != 2:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return 0, &failure{
			code: source.CodeHTTP, reason: fmt.Sprintf("the server answered %d %s", status, http.StatusText(status)),
			retryAfter: time.Duration(seconds) * time.Second,
			transient: status >= 500 && status != http.StatusNotImplemented ||
				status == http.StatusRequestTimeout || status == http.StatusTooManyRequests,
		}
	}
	return max(response.ContentLength, 0), a.have.setValidator(validatorOf(response))
}

func (a *attempt) acceptRest(response *http.Response) (int64, error) {
	var first, last, total int64
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &total)
	if err != nil || first != a.offset-int64(len(a.tail)) || total < a.offset {
		return 0, a.restart("the server sent another range than was asked for")
	}
	if before, now := a.have.validator(), validatorOf(response); before != "" && now != "" && before != now {
		return 0, a.restart("the file changed on the server")
	}
	again := make([]byte, len(a.tail))
	if _, err := io.ReadFull(response.Body, again); err != nil {
		return 0, err
	}
	if !bytes.Equal(again, a.tail) {
		return 0, a.restart("the server's range does not continue the file")
	}
	return total, nil
}

func (a *attempt) restart(reason string) error {
	if err := a.have.discard(); err != nil {
		return err
	}
	return &failure{code: source.CodePartial, reason: reason, transient: true}
}

func validatorOf(response *http.Response) string {
	if tag := response.Header.Get("ETag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		return tag
	}
	return response.Header.Get("Last-Modified")
}

// watchedBody reports progress, and holds the body to the announced size.
type watchedBody struct {
	io.ReadCloser
	attempt     *attempt
	done, total int64
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.done += int64(n)
	if b.total > 0 && b.done > b.total {
		return 0, &failure{code: source.CodePartial, reason: "the server sent more than it announced", transient: true}
	}
	if n > 0 {
		b.attempt.alive()
		b.attempt.request.Progress(b.done, b.total)
	}
	if errors.Is(err, io.EOF) && b.done < b.total {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
