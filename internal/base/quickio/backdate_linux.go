package quickio

import "golang.org/x/sys/unix"

// Backdate sets the time of a file that has been written back a little, so that any later write shows
// in its stamp, however soon it comes. It returns the file's new description, or the zero Info if it cannot.
func (f File) Backdate() Info {
	const microsecond = 1000
	written, err := f.Info()
	times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, unix.NsecToTimespec(written.Modified - microsecond)}
	if err != nil || written.Size == 0 || unix.UtimesNanoAt(f.fd, "", times, unix.AT_EMPTY_PATH) != nil {
		return Info{}
	}
	now, err := f.Info()
	if err != nil || now.Modified >= written.Modified {
		return Info{}
	}
	return now
}
