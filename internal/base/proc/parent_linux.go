package proc

import "syscall"

// endWithParent covers the case that ortbuild itself is killed outright.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
