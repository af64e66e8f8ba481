package rpc

import "golang.org/x/sys/windows"

func processAlive(pid int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	event, err := windows.WaitForSingleObject(handle, 0)
	_ = windows.CloseHandle(handle)
	return err != nil || event != windows.WAIT_OBJECT_0
}
