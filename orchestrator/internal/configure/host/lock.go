package host

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes an advisory lock on a file, which it makes if need be. With a
// negative timeout it waits for ever; else it may fail with
// context.DeadlineExceeded. A dry run changes nothing shared, and so takes no lock.
func (f *Files) Lock(name string, timeout time.Duration) (release func(), err error) {
	err = f.change(name, true, attributes, func(target string) error {
		name = target
		if err := f.makeFolders(parent(name)); err != nil || f.Dry {
			return err
		}
		return f.layers.expose(name)
	})
	if err != nil || f.Dry {
		return func() {}, err
	}
	return lockOnDisk(f.ctx, name, timeout)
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
