package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapeCodes asks the console to obey them, which older ones cannot.
func enableEscapeCodes(file *os.File) bool {
	handle := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
