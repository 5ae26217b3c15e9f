package quickio

import (
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Stat describes a file, following symbolic links. Package os would not tell when it changed.
func Stat(path string) (Info, error) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	var handle windows.Handle
	name, err := windows.UTF16PtrFromString(path)
	if err == nil {
		handle, err = windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	}
	if err != nil {
		return Info{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	defer windows.CloseHandle(handle)
	return infoOf(handle), nil
}

// Info describes the file.
func (f File) Info() (Info, error) { return infoOf(windows.Handle(f.Fd())), nil }

// Folder saves nothing on Windows.
type Folder struct{}

// OpenFolder returns the zero Folder.
func OpenFolder(string) Folder { return Folder{} }

// Stat describes a file whose path starts with the folder's.
func (Folder) Stat(path string) (Info, error) { return Stat(path) }

// Close must be called once.
func (Folder) Close() {}

func infoOf(handle windows.Handle) Info {
	var raw windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(handle, &raw) != nil {
		return Info{Mode: fs.ModeIrregular} // NUL, a pipe or the console
	}
	info := Info{Mode: 0o666, Stamp: Stamp{
		Size: int64(raw.FileSizeHigh)<<32 | int64(raw.FileSizeLow), Inode: uint64(raw.FileIndexHigh)<<32 | uint64(raw.FileIndexLow),
		Modified: raw.LastWriteTime.Nanoseconds(), Changed: raw.LastWriteTime.Nanoseconds(),
	}}
	var basic struct { // FILE_BASIC_INFO
		_       [3]int64
		changed windows.Filetime
		_       [2]uint32
	}
	err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err == nil && basic.changed.HighDateTime != 0 {
		info.Changed = basic.changed.Nanoseconds()
	}
	if raw.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
		info.Mode = 0o444
	}
	if raw.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		info.Mode |= fs.ModeDir | 0o111
	}
	return info
}
