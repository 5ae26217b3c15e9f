package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/base/diag"
)

const (
	// longestCompile bounds the wait for a server that lives but has lost an operation.
	longestCompile = time.Hour
	// queuePatience is for how many timeouts all our compiles may sit in the queue.
	queuePatience = 3
	// shortestWait is how long a stream must have lasted for its end to be a proxy's doing, and no fault.
	shortestWait = 500 * time.Millisecond
)

var errUnserved = errors.New("no worker has taken a compile")

// operation is one execution, through however many streams it takes.
type operation struct {
	*server
	question *repb.ExecuteRequest
	name     string // "" until the server has given one
	response *repb.ExecuteResponse
	began    time.Time
}

// execute runs an action whose blobs are uploaded. A command that fails is no error.
func (s *server) execute(ctx context.Context, action *repb.Digest, afresh bool) (*repb.ExecuteResponse, error) {
	s.watch()
	o := &operation{server: s, began: time.Now(), question: &repb.ExecuteRequest{
		InstanceName: s.settings.Instance, ActionDigest: action, SkipCacheLookup: afresh, InlineStdout: true, InlineStderr: true,
	}}
	err := s.retry(ctx, longestCompile, func(ctx context.Context, _ progress) error {
		start := time.Now()
		err := o.follow(ctx)
		switch {
		case o.name == "" || !isCut(err) || time.Since(o.began) > longestCompile:
			return err
		case time.Since(start) > shortestWait: // a proxy may cut a quiet stream any number of times
			return errResume
		}
		return status.Error(codes.Unavailable, status.Convert(err).Message())
	})
	return o.response, err
}

// follow starts the operation, or takes it up again, and reads its stream to the end.
func (o *operation) follow(parent context.Context) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	client := repb.NewExecutionClient(o.waiting[int(o.turn.Add(1))%len(o.waiting)])
	var stream grpc.ServerStreamingClient[longrunningpb.Operation]
	var err error
	if o.name == "" {
		stream, err = client.Execute(ctx, o.question)
	} else {
		stream, err = client.WaitExecution(ctx, &repb.WaitExecutionRequest{Name: o.name})
	}
	leaveStage := func() {}
	defer func() { leaveStage() }()
	for stage := repb.ExecutionStage_UNKNOWN; err == nil; {
		var update *longrunningpb.Operation
		if update, err = stream.Recv(); err != nil {
			break
		}
		o.name = update.Name
		if update.Done {
			return o.finish(update)
		}
		var about repb.ExecuteOperationMetadata
		if update.Metadata.UnmarshalTo(&about) != nil || about.Stage == stage {
			continue
		}
		leaveStage()
		switch stage, leaveStage = about.Stage, func() {}; stage {
		case repb.ExecutionStage_QUEUED:
			leaveStage = o.mindQueue(ctx, o.began, cancel)
		case repb.ExecutionStage_EXECUTING:
			o.noteWork(1)
			leaveStage = func() { o.noteWork(-1) }
		}
	}
	switch {
	case errors.Is(context.Cause(ctx), errUnserved):
		return context.Cause(ctx)
	case errors.Is(err, io.EOF):
		return status.Error(codes.Unavailable, "the stream ended before the compile did")
	case status.Code(err) == codes.NotFound && o.name != "":
		o.name = ""
		return status.Error(codes.Aborted, "the server lost the compile")
	}
	return err
}

func (o *operation) finish(last *longrunningpb.Operation) error {
	o.noteWork(0)
	o.name, o.response = "", &repb.ExecuteResponse{} // another attempt starts anew
	if failure := last.GetError(); failure != nil {
		return status.ErrorProto(failure)
	}
	if err := last.GetResponse().UnmarshalTo(o.response); err != nil {
		return fmt.Errorf("cannot read the server's answer: %w", err)
	}
	if err := status.ErrorProto(o.response.Status); err != nil {
		return err
	}
	if o.response.Result == nil {
		return errors.New("the server's answer holds no result")
	}
	return nil
}

// noteWork records that the workers are serving us, and a change in how many compiles they have in hand.
func (s *server) noteWork(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.executing, s.lastWork = s.executing+change, time.Now()
}

// mindQueue ends the wait of a queued compile once none of ours has been served
// for too long, as when no worker has the properties. It returns how to stop minding.
func (s *server) mindQueue(ctx context.Context, since time.Time, abandon context.CancelCauseFunc) func() {
	ctx, stop := context.WithCancel(ctx)
	patience := queuePatience * s.settings.Timeout
	go func() {
		defer diag.RecoverTo(s.broke)
		for pause := max(patience-time.Since(since), firstPause); ; pause = s.settings.Timeout {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			s.mu.Lock()
			unserved := s.executing == 0 && time.Since(s.lastWork) > patience
			s.mu.Unlock()
			if unserved {
				abandon(fmt.Errorf("%w within %v", errUnserved, patience))
			}
		}
	}()
	return stop
}
