// Package local runs programs and Kubernetes API servers as processes on loopback, and leaves none behind.
package local

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.uber.org/zap/zapcore"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Runner owns a scratch directory, and all that was started in it.
type Runner struct {
	// Dir holds logs, kubeconfigs and data, until Close.
	Dir string
	// Root is the repository's top directory.
	Root string

	kubernetesDir string
	sidecars      sync.Once
	sidecarsErr   error
	release       atomic.Pointer[Release]

	closing sync.Once
	mutex   sync.Mutex
	stops   []func()
	closed  bool
	ports   sets.Set[int]
}

// NewRunner finds or installs the Kubernetes binaries, and makes the scratch directory.
func NewRunner(ctx context.Context) (*Runner, error) {
	root, err := goCommand(ctx, "", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil, err
	}
	kubernetesDir, err := kubernetesBinaries(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "kubevirt-landscape-")
	if err != nil {
		return nil, err
	}
	r := &Runner{Dir: dir, Root: root, kubernetesDir: kubernetesDir, ports: sets.New[int]()}
	logFile, err := r.LogFile("landscape")
	if err != nil {
		return nil, err
	}
	logger := zap.New(zap.WriteTo(logFile), zap.StacktraceLevel(zapcore.PanicLevel))
	logf.SetLogger(logger)
	klog.SetLogger(logger)
	return r, nil
}

// Defer has Close call stop, before what was deferred earlier. After Close, it calls stop at once.
func (r *Runner) Defer(stop func()) {
	r.mutex.Lock()
	closed := r.closed
	r.stops = append(r.stops, stop)
	r.mutex.Unlock()
	if closed {
		stop()
	}
}

// Close stops everything and removes Dir. With LANDSCAPE_LOGS set, it first copies the logs to that directory.
func (r *Runner) Close() {
	r.closing.Do(r.close)
}

func (r *Runner) close() {
	r.mutex.Lock()
	stops := r.stops
	r.stops, r.closed = nil, true
	r.mutex.Unlock()
	for _, stop := range slices.Backward(stops) {
		stop()
	}
	if keep := os.Getenv("LANDSCAPE_LOGS"); keep != "" {
		if err := os.CopyFS(filepath.Join(keep, filepath.Base(r.Dir)), os.DirFS(r.LogDir())); err != nil {
			fmt.Fprintln(os.Stderr, "cannot keep the logs:", err)
		}
	}
	_ = os.RemoveAll(r.Dir)
}

// Discard removes Dir for a Runner that has started nothing, and so has no logs to keep.
func (r *Runner) Discard() {
	r.closing.Do(func() { _ = os.RemoveAll(r.Dir) })
}

// LogDir holds one log per program.
func (r *Runner) LogDir() string {
	return filepath.Join(r.Dir, "logs")
}

// LogFile opens a program's log for appending. It stays open as long as this process runs.
func (r *Runner) LogFile(name string) (*os.File, error) {
	if err := os.MkdirAll(r.LogDir(), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(r.LogDir(), name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
}

// LogEnd returns the last of what a program has logged.
func (r *Runner) LogEnd(name string) string {
	const length = 1500
	log, _ := os.ReadFile(filepath.Join(r.LogDir(), name+".log")) // it may not have started
	return string(log[max(len(log)-length, 0):])
}

// WriteFile writes a file below Dir, and returns its path.
func (r *Runner) WriteFile(name string, data []byte) (string, error) {
	path := filepath.Join(r.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}

// FreePort returns an unused loopback port. It lies below the ports that the kernel gives to outgoing connections,
// so that it is still free when a killed program comes back.
func (r *Runner) FreePort() int {
	const lowest, count, attempts = 12000, 20000, 1000
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for range attempts {
		port := lowest + rand.IntN(count)
		if r.ports.Has(port) {
			continue
		}
		if listener, err := net.Listen("tcp", Loopback(port)); err == nil {
			_ = listener.Close()
			r.ports.Insert(port)
			return port
		}
	}
	panic("cannot listen on any loopback port")
}

// Loopback returns host:port on the loopback interface.
func Loopback(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}

// RunManager runs a manager's controllers until Close.
func (r *Runner) RunManager(mgr manager.Manager) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := mgr.Start(ctx); err != nil && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "a stand-in has stopped:", err)
		}
	}()
	r.Defer(func() { cancel(); <-done })
}

// Await polls until check returns nil. When time is up, it returns check's last error.
func Await(ctx context.Context, timeout time.Duration, check func() error) error {
	var last error
	if err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, timeout, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}); err != nil {
		return fmt.Errorf("%w: %w", err, last)
	}
	return nil
}

// CloseOnInterrupt makes Ctrl-C close the Runner and exit. It is for tests, which have no other way out.
func (r *Runner) CloseOnInterrupt() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		r.Close()
		os.Exit(1)
	}()
}
