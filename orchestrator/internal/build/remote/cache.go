package remote

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

// The API files a result under an Action, and wants that uploaded too. Ours
// stands for a key: its command is never run. What the real commands printed
// is its standard output.
const (
	entryFormat = "ortbuild-entry-1"
	maxInline   = 16 << 10
)

// addEntry adds the Action that stands for a key, and returns its digest.
func (p *parcel) addEntry(key digest.Digest) *repb.Digest {
	return p.addMessage(&repb.Action{
		CommandDigest:   p.addMessage(&repb.Command{Arguments: []string{entryFormat, key.String()}}),
		InputRootDigest: p.addMessage(&repb.Directory{}),
	})
}

// addResult adds the blobs of a result, and returns it as the API spells it. A
// file's name becomes one harmless part of a path, after a number that keeps the order.
func (p *parcel) addResult(result *store.Result, local *store.Store) *repb.ActionResult {
	spelled := &repb.ActionResult{}
	for i, file := range result.Files {
		spelled.OutputFiles = append(spelled.OutputFiles, &repb.OutputFile{
			Path: fmt.Sprintf("%04d-%s", i, url.PathEscape(file.Name)), IsExecutable: file.Executable,
			Digest: p.add(offered{file.Blob, func(w io.Writer) error { return local.WriteTo(w, file.Digest) }}),
		})
	}
	if output := []byte(result.Output); len(output) > 0 {
		spelled.StdoutDigest = p.add(offerBytes(output))
		if len(output) <= maxInline {
			spelled.StdoutRaw = output // spares the reader a call
		}
	}
	return spelled
}

// Fetch returns the result under key, with its blobs put into the local store.
// The names of its files are the server's word: the caller checks them before it writes any.
func (c *Client) Fetch(ctx context.Context, key digest.Digest) (*store.Result, bool) {
	result, err := c.cache.fetch(ctx, key)
	if err != nil {
		return nil, false
	}
	if len(result.Files) > 0 {
		c.hits.Add(1)
	}
	return result, true
}

func (s *server) fetch(ctx context.Context, key digest.Digest) (*store.Result, error) {
	if !s.ready(ctx) {
		return nil, errGone
	}
	question := &repb.GetActionResultRequest{InstanceName: s.settings.Instance, ActionDigest: new(parcel).addEntry(key), InlineStdout: true}
	var answer *repb.ActionResult
	err := s.call(ctx, 0, func(ctx context.Context, _ progress) (err error) {
		start := time.Now()
		if answer, err = s.results.GetActionResult(ctx, question); ctx.Err() == nil {
			s.timeLookUp(start)
		}
		return err
	})
	err = s.judgeRead(err)
	if code := status.Code(err); code == codes.PermissionDenied || code == codes.Unimplemented {
		s.giveUp(err)
	}
	if err != nil {
		return nil, err
	}
	if answer.ExitCode != 0 {
		return nil, store.ErrMiss
	}
	var output []byte
	result, needed := &store.Result{}, []wanted{into(&output, answer.StdoutDigest, answer.StdoutRaw)}
	slices.SortFunc(answer.OutputFiles, func(a, b *repb.OutputFile) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range answer.OutputFiles {
		_, escaped, _ := strings.Cut(file.Path, "-")
		name, err := url.PathUnescape(escaped)
		if err != nil {
			return nil, err
		}
		blob := fromWire(file.Digest)
		result.Files = append(result.Files, store.File{Name: name, Blob: blob, Executable: file.IsExecutable})
		if !s.store.Has(blob) {
			needed = append(needed, wanted{blob, file.Contents, s.keep})
		}
	}
	err = s.download(ctx, needed...)
	result.Output = string(output)
	return result, err
}

func (c *Client) keep(content io.Reader) error {
	_, err := c.store.PutReader(content)
	return err
}
