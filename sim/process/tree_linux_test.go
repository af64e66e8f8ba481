package process

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/replayd/replayd/sim"
)

func init() {
	actions["kill"] = func() { must(syscall.Kill(os.Getpid(), syscall.SIGKILL)) }
	actions["spawnDaemon"] = func() {
		spawnSleeper(func(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} })
	}
	// A parent prints the ids of a child and a grandchild, neither of which
	// would notice that it has gone.
	roles["parent"] = func() {
		command := as("scripted", "@spawn@"+answer(ableGreeting)+"@sleep@")
		command.Log = func(line string) { fmt.Println(line) }
		child, err := Start(context.Background(), command)
		must(err)
		fmt.Println("spawned", child.PID())
		sleep()
	}
}

// running is false for a zombie, since an orphan is not ours to reap.
func running(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func spawnedPID(t *testing.T, line string) (pid int) {
	t.Helper()
	check(t, second(fmt.Sscanf(line, "spawned %d", &pid)))
	return pid
}

func TestCloseEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	var log transcript
	command := as("scripted", "@spawn@"+answer(ableGreeting)+"@sleep@")
	command.Log = log.add
	child := launch(t, command)
	grandchild := spawnedPID(t, log.String())
	if group, err := syscall.Getpgid(child.PID()); err != nil || group == syscall.Getpgrp() || !running(grandchild) {
		t.Errorf("want a running grandchild, and a group that Ctrl-C does not reach; got group %d, %v", group, err)
	}
	check(t, child.Close())
	if err := syscall.Kill(child.PID(), 0); err != syscall.ESRCH {
		t.Errorf("the child was not reaped: %v", err)
	}
	eventually(t, "the grandchild ends", func() bool { return !running(grandchild) })
}

func TestAGrandchildDoesNotHideACrash(t *testing.T) {
	failure := wantFailure(t, runTwo(launch(t, script("@spawn@@kill@@sleep@"))), Crash, "ended by SIGKILL (killed)")
	if failure.Signal != "SIGKILL" || failure.ExitCode != -1 {
		t.Errorf("got %#v", failure)
	}
	eventually(t, "the grandchild ends", func() bool { return !running(spawnedPID(t, failure.Log[0])) })
}

func TestADaemonDoesNotHideACrash(t *testing.T) {
	t.Parallel()
	child := launch(t, as("scripted", "@spawnDaemon@"+answer(ableGreeting)+"last words@exit@"))
	// The daemon holds stdin open too, and never reads this.
	failure := wantFailure(t, child.Restore(0, make([]byte, 1<<20)), Crash, "status 7", "last words")
	check(t, syscall.Kill(spawnedPID(t, failure.Log[0]), syscall.SIGKILL))
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	command := as("parent")
	parent := exec.Command(command.Args[0])
	parent.Env = command.Env
	stdout, err := parent.StdoutPipe()
	check(t, err)
	check(t, parent.Start())
	var pids []int
	for lines := bufio.NewScanner(stdout); len(pids) < 2 && lines.Scan(); {
		pids = append(pids, spawnedPID(t, lines.Text()))
	}
	check(t, parent.Process.Kill())
	wantError(t, parent.Wait(), "killed")
	eventually(t, "both descendants end", func() bool { return !running(pids[0]) && !running(pids[1]) })
}

func TestAChildOutlivesTheThreadThatAskedForIt(t *testing.T) {
	// Several, since one of them may get the main thread, which never ends.
	for range 4 {
		var child *Child
		var err error
		thread := make(chan int)
		go func() {
			runtime.LockOSThread()
			child, err = Start(context.Background(), as("counter"))
			thread <- syscall.Gettid()
		}()
		id := <-thread
		check(t, err)
		eventually(t, "the thread ends", func() bool { return id == os.Getpid() || !running(id) })
		check(t, child.Reset(sim.Setup{}))
		check(t, child.Close())
	}
}

func TestNothingLeaks(t *testing.T) {
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		check(t, err)
		return len(entries)
	}
	cycle := func() {
		child := ready(t, as("counter"))
		check(t, child.Close())
		if err := syscall.Kill(-child.PID(), 0); err != syscall.ESRCH {
			t.Errorf("the process group is still there: %v", err)
		}
		wantError(t, runTwo(launch(t, script("@exit@"))))
		wantError(t, second(Start(context.Background(), as("exit"))))
		wantError(t, second(Start(context.Background(), Command{Args: []string{"./no-such-game"}})))
	}
	cycle()
	files, goroutines := descriptors(), runtime.NumGoroutine()
	for range 5 {
		cycle()
	}
	if now := descriptors(); now > files {
		t.Errorf("open files went from %d to %d", files, now)
	}
	eventually(t, "goroutines are level", func() bool { return runtime.NumGoroutine() <= goroutines })
}
