//go:build linux && (amd64 || arm64)

package trace

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"strings"

	"golang.org/x/sys/unix"
)

// socketAddress is the kernel's struct sockaddr, taken apart.
type socketAddress struct {
	family uint16
	data   []byte // what follows the family, padded with zeros
	size   int    // of data without the padding
}

func readAddress(c call, address, size uint64) socketAddress {
	raw := make([]byte, unix.SizeofSockaddrAny)
	n := copy(raw, c.bytes(address, min(int(uint32(size)), len(raw))))
	return socketAddress{binary.NativeEndian.Uint16(raw), raw[2:], max(n-2, 0)}
}

// localName returns a Unix socket's path, or "@name" for an abstract one.
func (a socketAddress) localName(c call) (name string, abstract bool) {
	if a.data[0] == 0 {
		return "@" + strings.Trim(string(a.data[:a.size]), "\x00"), true
	}
	return c.absolute(unix.AT_FDCWD, unix.ByteSliceToString(a.data)), false
}

func bind(c call) {
	address := readAddress(c, c.args[1], c.args[2])
	if address.family != unix.AF_UNIX {
		return
	}
	name, abstract := address.localName(c)
	if abstract {
		c.rec.ownSockets[name] = true
		return
	}
	c.rec.create(name)
}

// contact notes that the process connects or sends to an address.
func contact(c call, pointer, size uint64) {
	address := readAddress(c, pointer, size)
	port := binary.BigEndian.Uint16(address.data)
	switch address.family {
	case unix.AF_UNSPEC, unix.AF_NETLINK: // nobody, and the kernel
	case unix.AF_INET:
		c.rec.network[netip.AddrPortFrom(netip.AddrFrom4([4]byte(address.data[2:])), port).String()] = true
	case unix.AF_INET6:
		c.rec.network[netip.AddrPortFrom(netip.AddrFrom16([16]byte(address.data[6:])), port).String()] = true
	case unix.AF_UNIX:
		contactLocal(c, address)
	default:
		c.rec.network[fmt.Sprintf("an address of family %d", address.family)] = true
	}
}

// contactLocal counts a socket as a daemon's unless it is the command's own, or is not there:
// the C library tries the socket of nscd whenever it looks up a user.
func contactLocal(c call, address socketAddress) {
	name, abstract := address.localName(c)
	if abstract {
		if !c.rec.ownSockets[name] {
			c.rec.daemons[name] = true
		}
		return
	}
	at, found := c.rec.use(name, follow, Looked)
	if found && !c.rec.owns(at) && lstat(at.real) != nil {
		c.rec.daemons[at.path] = true
	}
}

// sendMessages reads an array of struct mmsghdr, each of which starts with an address and its size.
func sendMessages(c call, count uint64) {
	const stride, kernelLimit = unix.SizeofMsghdr + 8, 1024
	for i := range uint64(min(uint32(count), kernelLimit)) {
		header := c.bytes(c.args[1]+i*stride, 16)
		contact(c, binary.NativeEndian.Uint64(header), binary.NativeEndian.Uint64(header[8:]))
	}
}
