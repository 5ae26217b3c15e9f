package engine

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// stat follows symbolic links. What cannot be reached is absent.
func stat(path string) signature {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return signature{}
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return signature{}
	}
	defer windows.CloseHandle(handle)
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(handle, &info) != nil {
		return signature{kind: device}
	}
	s := signature{
		size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow), inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		modified: info.LastWriteTime.Nanoseconds(), changed: info.LastWriteTime.Nanoseconds(), kind: regular,
	}
	var basic struct { // FILE_BASIC_INFO
		_       [3]int64
		changed windows.Filetime
		_       [2]uint32
	}
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err == nil && basic.changed.HighDateTime != 0 {
		s.changed = basic.changed.Nanoseconds()
	}
	if info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 {
		s.kind = folder
	} else if s.size == 0 {
		s.kind = empty
	}
	return s
}

// statSiblings is stat for nodes of one folder.
func statSiblings(_ string, nodes []*node, found func(*node, signature)) {
	for _, n := range nodes {
		found(n, stat(n.path))
	}
}
