//go:build !unix

package jobs

import "syscall"

var ownSession *syscall.SysProcAttr

func endChildren(int) {}
