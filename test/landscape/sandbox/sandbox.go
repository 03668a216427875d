// Package sandbox moves this program into PID, mount and network namespaces of its own. There it may make interfaces,
// routes and mounts; it has no route out, and the kernel ends all that it has started when it ends.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// marker tells the second run of the program from the first.
const marker = "LANDSCAPE_SANDBOX"

// Inside reports whether this is the run that Enter has started.
func Inside() bool {
	return os.Getenv(marker) != "" && os.Getpid() == 1
}

func isolated(command *exec.Cmd) *exec.Cmd {
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNET, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
	}
	return command
}

// Remedies says what privilege is missing, if one is.
func Remedies() []string {
	if os.Geteuid() != 0 {
		return []string{"run it as root: it makes network namespaces, and runs each pod as its own user"}
	}
	if err := isolated(exec.Command("/bin/sh", "-c", ":")).Run(); err != nil {
		return []string{"give it the capabilities SYS_ADMIN and NET_ADMIN: it cannot make namespaces (" + err.Error() + ")"}
	}
	return nil
}

// Enter runs this program again from its start, inside the sandbox, and exits as that run does. The end of ctx asks
// that run to stop. Enter returns only if it cannot start it.
func Enter(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	command := isolated(exec.CommandContext(ctx, program, os.Args[1:]...))
	command.Env = append(os.Environ(), marker+"=true", "GOPROXY=off")
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	// Pdeathsig is sent when the starting thread ends.
	runtime.LockOSThread()
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot enter namespaces of its own: %w", err)
	}
	_ = command.Wait() // the exit code says it all
	os.Exit(command.ProcessState.ExitCode())
	return nil
}

// SetUp makes the new namespaces usable. It returns the command with which others run a program in them.
func SetUp(ctx context.Context) (nsenter string, _ error) {
	if !Inside() {
		return "", errors.New("this process is not in the sandbox")
	}
	// /proc is still the outer one.
	pid, err := os.Readlink("/proc/self")
	return "sudo nsenter --net --mount --wd --target " + pid, errors.Join(err,
		syscall.Mount("proc", "/proc", "proc", 0, ""), local.Execute(ctx, "ip", "link", "set", "lo", "up"))
}
