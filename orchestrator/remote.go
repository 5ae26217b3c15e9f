package orchestrator

import (
	"context"

	"ortbuild/internal/api/report"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/build/remote"
)

// useServers sets up the remote cache and the workers, if the settings name any. Nothing connects yet.
func (s *Session) useServers() {
	if !s.settings.Remote.Used() || s.settings.Offline {
		return
	}
	s.remote = remote.New(s.settings.Remote, s.store, s.events)
	s.probes.Remote = s.remote
	if jobs := s.remote.Jobs(); jobs > 0 {
		s.remotePool = engine.NewRemotePool(jobs)
	}
}

func (s *Session) withServers(request engine.Request) engine.Request {
	if s.remote != nil {
		request.RemoteCache = s.remote
	}
	if s.remotePool != nil {
		request.Executor, request.RemotePool = s.remote, s.remotePool
	}
	return request
}

// finishUploads waits for them, and returns what has moved since it was last called; nil without a server.
func (s *Session) finishUploads(ctx context.Context) *report.Remote {
	if s.remote == nil {
		return nil
	}
	s.remote.Flush(ctx)
	return s.remote.TakeTraffic()
}
