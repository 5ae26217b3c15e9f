package host

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes an advisory lock on a file, which it makes if need be. With a
// negative timeout it waits for ever; else it may fail with
// context.DeadlineExceeded. A dry run changes nothing shared, and so takes no lock.
func (h *Host) Lock(name string, timeout time.Duration) (release func(), err error) {
	err = h.change(name, true, inPart, func(target string) error {
		name = target
		if err := h.makeFolders(parent(name)); err != nil || h.options.Dry {
			return err
		}
		return h.expose(name)
	})
	if err != nil || h.options.Dry {
		return func() {}, err
	}
	return lockOnDisk(h.ctx, name, timeout)
}

func lockOnDisk(ctx context.Context, name string, timeout time.Duration) (release func(), err error) {
	const retryDelay = 20 * time.Millisecond
	lock := flock.New(name, flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if timeout >= 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		_, err = lock.TryLockContext(ctx, retryDelay)
	}
	return func() { lock.Close() }, err
}
