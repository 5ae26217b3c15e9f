package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
)

const (
	maxAttempts = 4
	firstPause  = 100 * time.Millisecond
	// stride is the least that a transfer must move within each timeout.
	stride = 64 << 10
	// slowestRate, in bytes a second, sets the time for a message whose progress cannot be seen.
	slowestRate = 256 << 10
	// maxErrors is how many calls in a row may fail in ways that concern only themselves.
	maxErrors = 20
)

var (
	errSilent = errors.New("it did not answer")
	errGone   = errors.New("the server is no longer in use")
	// errResume ends an attempt whose stream was cut after it had got somewhere. That counts as no failure.
	errResume = errors.New("the stream was cut")
)

// progress is how a call tells of the bytes that it moves, which earn it more time.
type progress func(bytes int)

// attempt is one try of a call.
type attempt func(context.Context, progress) error

// health is what the calls so far say of a server.
type health struct {
	mu        sync.Mutex
	errors    int       // of reads, in a row
	slowSince time.Time // every look-up since then was slow
	executing int       // compiles that workers have in hand
	lastWork  time.Time // when an execution was last seen beyond the queue
	watching  sync.Once
}

// call makes a call whose one message has about size bytes, and gives the server up if it is silent.
func (s *server) call(ctx context.Context, size int64, try attempt) error {
	if !enter(ctx, s.calls) {
		return ctx.Err()
	}
	defer leave(s.calls)
	err := s.retry(ctx, s.settings.Timeout+time.Duration(size)*time.Second/slowestRate, try)
	if errors.Is(err, errSilent) {
		s.giveUp(err)
	}
	return err
}

// transfer is call for blobs. Few large ones move at once, so that each gets a fair part of a thin line.
func (s *server) transfer(ctx context.Context, total, message int64, try attempt) error {
	if total > stride {
		if !enter(ctx, s.transfers) {
			return ctx.Err()
		}
		defer leave(s.transfers)
	}
	return s.call(ctx, message, try)
}

func enter(ctx context.Context, semaphore chan struct{}) bool {
	select {
	case semaphore <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func leave(semaphore chan struct{}) { <-semaphore }

// retry repeats an attempt while the server says that its trouble is passing.
func (s *server) retry(ctx context.Context, patience time.Duration, try attempt) error {
	for attempts := 1; ; attempts++ {
		err := s.once(ctx, patience, try)
		if errors.Is(err, errResume) {
			attempts = 0
			continue
		}
		pause, again := pauseAfter(err, attempts)
		if !again || attempts == maxAttempts || pause > s.settings.Timeout {
			return err
		}
		select {
		case <-time.After(pause):
		case <-s.life.Done():
			return errGone
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pauseAfter(err error, attempts int) (pause time.Duration, again bool) {
	answer := status.Convert(err)
	for _, detail := range answer.Details() {
		if advice, ok := detail.(*errdetails.RetryInfo); ok {
			return advice.GetRetryDelay().AsDuration(), true
		}
	}
	pause = firstPause << (attempts - 1)
	code := answer.Code()
	return pause + rand.N(pause/2), code == codes.Unavailable || code == codes.Aborted || code == codes.ResourceExhausted
}

// isCut reports whether an error may be the work of a proxy. One that tires of a stream resets
// it, and gRPC makes one of these codes of the reason that it gives.
func isCut(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.Internal || code == codes.Canceled || code == codes.DeadlineExceeded
}

// once makes one attempt, and ends it when it makes no progress for as long as patience.
func (s *server) once(parent context.Context, patience time.Duration, try attempt) error {
	if s.life.Err() != nil {
		return errGone
	}
	ctx, cancel := context.WithCancelCause(metadata.NewOutgoingContext(parent, s.headers))
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(errGone) })()
	watchdog := time.AfterFunc(patience, func() { cancel(fmt.Errorf("%w within %v", errSilent, patience.Round(100*time.Millisecond))) })
	defer watchdog.Stop()
	moved := 0
	err := try(ctx, func(bytes int) {
		moved += bytes
		if moved >= stride {
			moved = 0
			watchdog.Reset(patience)
		}
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// judgeRead gives the server up if the end of a read shows that others would fare no better. It returns err.
// Writes and executions are never judged so, since a server that refuses them may still be worth reading.
func (s *server) judgeRead(err error) error {
	answer, answered := status.FromError(err)
	hopeless := false
	s.mu.Lock()
	switch code := answer.Code(); {
	case !answered:
	case code == codes.OK, code == codes.NotFound:
		s.errors = 0
	case code == codes.Unavailable, code == codes.Unauthenticated:
		hopeless = true
	case code != codes.Unimplemented: // which has its fallbacks
		s.errors++
		hopeless = s.errors >= maxErrors
	}
	s.mu.Unlock()
	if hopeless {
		s.giveUp(err)
	}
	return err
}

// isGone tells, after a call has found the server unavailable, whether that holds for all of it, and then gives it up.
func (s *server) isGone(ctx context.Context, cause error) bool {
	if s == s.cache {
		_, _ = s.fetch(ctx, digest.Digest{})
	} else {
		s.giveUp(cause)
	}
	return s.life.Err() != nil
}

// timeLookUp gives up a server that answers, but for a whole timeout has been
// too slow to be worth asking. Our own transfers may be to blame, and excuse it.
func (s *server) timeLookUp(start time.Time) {
	slow := s.settings.Timeout / 5
	s.mu.Lock()
	if time.Since(start) < slow || len(s.transfers) > 0 {
		s.slowSince = time.Time{}
	} else if s.slowSince.IsZero() {
		s.slowSince = start
	}
	hopeless := !s.slowSince.IsZero() && time.Since(s.slowSince) > s.settings.Timeout
	s.mu.Unlock()
	if hopeless {
		s.giveUp(fmt.Errorf("it is too slow: every look-up takes over %v", slow))
	}
}

// watch keeps asking whether the server is there, since the stream of an
// execution is as quiet for a long compile as for a server that has frozen.
func (s *server) watch() {
	s.watching.Do(func() {
		go func() {
			defer diag.RecoverTo(s.broke)
			for {
				select {
				case <-s.life.Done():
					return
				case <-time.After(s.settings.Timeout / 2):
					_, err := s.askCapabilities(s.life)
					if errors.Is(err, errSilent) {
						s.giveUp(err)
					} else if status.Code(err) == codes.Unavailable {
						s.isGone(s.life, err)
					}
				}
			}
		}()
	})
}
