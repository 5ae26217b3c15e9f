package fetch

import (
	"context"
	"errors"

	"ortbuild/fetch/internal/transfer"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/exactjson"
)

// answer is what an origin last said that a ref or a URL stands for.
type answer struct {
	Run     string           `json:"run"`
	Content string           `json:"content"` // a commit or a SHA-256
	Branch  bool             `json:"branch,omitempty"`
	Version transfer.Version `json:"version,omitzero"`
	// Local is an observe.Record of the file of this machine that the content came from.
	Local []byte `json:"local,omitempty"`
}

// question asks what a remote spec that is not pinned stands for.
type question struct {
	name, key string
	spec      source.Spec
	// put asks the origin. It is given the last answer, if the content of that is usable.
	put    func(last answer) (answer, error)
	usable func(content string) bool
	// stored is what to fall back on, if it has Content, and instead describes it.
	stored  answer
	instead string
}

// ask puts a question, unless this run has done so already.
func (f *Fetcher) ask(ctx context.Context, q question) (answer, error) {
	access := q.spec.Access // a server may answer each user differently
	access.Timeout, access.Stall, access.Hidden = 0, 0, nil
	asker, _ := exactjson.Marshal(access)
	answerKey := key("answer", q.key, string(asker))
	unlock, err := f.shelf.lock(ctx, q.key)
	if err != nil {
		return answer{}, err
	}
	defer unlock()
	var last answer
	if !f.shelf.recall(answerKey, &last) || !q.usable(last.Content) {
		last = answer{}
	}
	if last.Run == f.options.Run && q.spec.Asking != source.Live {
		return last, nil
	}
	now, err := q.put(last)
	if err != nil {
		if q.stored.Content == "" || ctx.Err() != nil || !isOutOfReach(err) {
			return answer{}, err
		}
		if _, offline := errors.AsType[*source.OfflineError](err); offline {
			return q.stored, nil
		}
		f.warn(err, "%s: %s from an earlier run is used", q.name, q.instead)
		now = q.stored
		if last.Content == now.Content {
			now.Version = last.Version
		}
	}
	now.Run = f.options.Run
	return now, f.shelf.remember(answerKey, now)
}

// isOutOfReach reports whether err says nothing of what the origin has now.
func isOutOfReach(err error) bool {
	if _, mismatch := errors.AsType[*source.MismatchError](err); mismatch {
		return false
	}
	if failed, ok := errors.AsType[*source.TransferError](err); ok {
		return !failed.Refused
	}
	_, offline := errors.AsType[*source.OfflineError](err)
	return offline
}

func (f *Fetcher) warn(cause error, format string, args ...any) {
	f.options.Events(event.Diagnostic{Diagnostic: diag.Warningf(nil, format, args...).WithNote("%v", cause)})
}
