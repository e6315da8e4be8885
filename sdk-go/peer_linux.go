package eveiac

import (
	"cmp"
	"net"
	"syscall"
)

// peerUID returns the user whose process is at the other end.
func peerUID(connection *net.UnixConn) (int, error) {
	raw, err := connection.SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *syscall.Ucred
	controlErr := raw.Control(func(descriptor uintptr) {
		peer, err = syscall.GetsockoptUcred(int(descriptor), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	})
	if err = cmp.Or(controlErr, err); err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}
