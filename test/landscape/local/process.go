package local

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Process is a program that is restarted when it exits, as a container is.
type Process struct {
	cancel context.CancelFunc
	done   chan struct{}

	mutex   sync.Mutex
	running *os.Process
	// kills counts the runs that Crash has ended.
	kills atomic.Int32
}

// Start runs a program until Stop or Close. It inherits no environment, so no kubeconfig of the user's reaches it.
func (r *Runner) Start(name, program string, args, env []string) (*Process, error) {
	const restartDelay = 500 * time.Millisecond
	logFile, err := r.LogFile(name)
	if err != nil {
		return nil, err
	}
	if program, err = r.Tethered(program); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(context.Background())
	process := &Process{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(process.done)
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			command := exec.CommandContext(ctx, program, args...)
			command.Dir, command.Env = r.Dir, append([]string{"HOME=" + r.Dir, "TMPDIR=" + r.Dir}, env...)
			command.Stdout, command.Stderr = logFile, logFile
			// Its own group keeps Ctrl-C from it, so that things stop in order.
			command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			err := command.Start()
			if err == nil {
				process.mutex.Lock()
				process.running = command.Process
				process.mutex.Unlock()
				err = command.Wait()
			}
			fmt.Fprintln(logFile, "the process has ended:", err)
		}, restartDelay)
	}()
	r.Defer(process.Stop)
	return process, nil
}

// Stop ends the program for good.
func (p *Process) Stop() {
	p.cancel()
	<-p.done
}

// Crash kills the program, which then comes back.
func (p *Process) Crash() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.running != nil && p.running.Kill() == nil {
		p.kills.Add(1)
	}
}

// PID returns the ID of the program's present or last run.
func (p *Process) PID() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.running.Pid
}

// Kills returns how often Crash has met the program running.
func (p *Process) Kills() int {
	return int(p.kills.Load())
}

// Tethered wraps a program so that the kernel ends it when this process dies without cleaning up, as on a test's
// time-out. That needs util-linux's setpriv; without it, only an orderly end stops the program.
func (r *Runner) Tethered(program string) (string, error) {
	setpriv, err := exec.LookPath("setpriv")
	if err != nil {
		return program, nil // it is optional
	}
	path := filepath.Join(r.Dir, fmt.Sprintf("run-%s-%.4x", filepath.Base(program), sha256.Sum256([]byte(program))))

	// A script cannot be run while any process has it open for writing, as a child forked just then would.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, os.WriteFile(path,
		fmt.Appendf(nil, "#!/bin/sh\nexec %s --pdeathsig KILL %s \"$@\"\n", ShellQuote(setpriv), ShellQuote(program)), 0o700)
}

// ShellQuote makes text one word of a shell script.
func ShellQuote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
