package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a child and its descendants: a job object, which Windows ends when
// our handle to it closes, however we die.
type tree struct{ job windows.Handle }

// jobLimits is passed by address as an integer, so it must not be on a stack,
// which can move. The second flag keeps a crash from waiting on a dialog box.
var jobLimits = windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{
	BasicLimitInformation: windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{
		LimitFlags: windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
	},
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("creating a job object: %w", err)
	}
	t := &tree{job: job}
	// The child starts suspended so that it has no children before it is in
	// the job, and in a new group so that Ctrl-C does not reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		t.release()
		return nil, err
	}
	pid := uint32(cmd.Process.Pid)
	if err = t.adopt(pid); err == nil {
		err = resume(pid)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		t.release()
		return nil, fmt.Errorf("putting the process in a job object: %w", err)
	}
	return t, nil
}

func (t *tree) adopt(pid uint32) error {
	limits := uintptr(unsafe.Pointer(&jobLimits))
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation, limits, uint32(unsafe.Sizeof(jobLimits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer closeHandle(process)
	return windows.AssignProcessToJobObject(t.job, process)
}

// resume starts the only thread of a suspended process. os/exec does not keep its handle.
func resume(pid uint32) error {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer closeHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err := windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		closeHandle(thread)
		return err
	}
	return errors.New("the process has no thread")
}

func (t *tree) kill() { _ = windows.TerminateJobObject(t.job, 1) }

func (t *tree) release() { closeHandle(t.job) }

func closeHandle(handle windows.Handle) { _ = windows.CloseHandle(handle) }

func describeExit(state *os.ProcessState) (code int, signal, reason string) {
	if state == nil {
		return -1, "", "it exited"
	}
	code = state.ExitCode()
	if uint32(code) >= 1<<16 { // an exception, known by its hex code
		return code, "", fmt.Sprintf("it exited with status %#x", uint32(code))
	}
	return code, "", fmt.Sprintf("it exited with status %d", code)
}
