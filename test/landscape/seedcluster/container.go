package seedcluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// container runs a program with the arguments, environment, volumes and user of a container's spec.
type container struct {
	sandbox *podSandbox
	spec    corev1.Container
	program string

	starts    int32
	startedAt time.Time
	// group is the process group, and ended is closed once all of it has ended.
	group int
	ended chan struct{}
	// failures counts the probes that have failed in a row, and passed is set once one of this run has passed.
	failures int32
	passed   bool
}

func (c *container) isRunning() bool {
	select {
	case <-c.ended:
		return false
	default:
		return c.starts > 0
	}
}

func (c *container) keepRunning(ctx context.Context) error {
	const backOff = 3 * time.Second
	if c.isRunning() || time.Since(c.startedAt) < backOff {
		return nil
	}
	variables, err := c.environment(ctx)
	if err != nil {
		return err
	}
	pod := c.sandbox.pod
	logFile, err := c.sandbox.cluster.runner.LogFile(strings.Join([]string{c.sandbox.cluster.Name, pod.Namespace, pod.Name, c.spec.Name}, "_"))
	if err != nil {
		return err
	}
	command := exec.Command("nsenter", slices.Concat([]string{"--net=" + c.sandbox.path("network")},
		c.fileSystem(), c.user(), []string{"/bin/program"}, c.arguments(variables))...)
	command.Env = variables
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Through a pipe, so that Wait lasts until the program has ended, and not only bwrap.
	output := struct{ io.Writer }{logFile}
	command.Stdout, command.Stderr = output, output
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	c.starts, c.startedAt, c.group, c.ended, c.passed = c.starts+1, time.Now(), command.Process.Pid, ended, false
	go func() {
		fmt.Fprintln(logFile, "the process has ended:", command.Wait())
		_ = logFile.Close()
		close(ended)
	}()
	return nil
}

func (c *container) stop(grace time.Duration) {
	if !c.isRunning() {
		return
	}
	_ = syscall.Kill(-c.group, syscall.SIGTERM)
	select {
	case <-c.ended:
	case <-time.After(grace):
		_ = syscall.Kill(-c.group, syscall.SIGKILL)
		<-c.ended
	}
}

// fileSystem returns the command that leaves a program its volumes, and this machine's /usr to read.
func (c *container) fileSystem() []string {
	s := c.sandbox
	args := []string{
		"bwrap", "--unshare-uts", "--hostname", s.pod.Name[:min(len(s.pod.Name), 63)], "--chdir", "/",
		"--ro-bind", "/usr", "/usr", "--ro-bind", "/lib", "/lib", "--ro-bind-try", "/lib64", "/lib64",
		"--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--dir", "/tmp",
		"--dir", "/bin", "--ro-bind", c.program, "/bin/program", "--dir", "/etc",
		"--ro-bind", s.path("hosts"), "/etc/hosts", "--ro-bind", s.path("resolv.conf"), "/etc/resolv.conf",
	}
	var readOnly []string
	for _, mount := range slices.SortedFunc(slices.Values(c.spec.VolumeMounts), func(a, b corev1.VolumeMount) int {
		return cmp.Compare(a.MountPath, b.MountPath)
	}) {
		// The host's certificates are all that is mounted there.
		if strings.HasPrefix(mount.MountPath, "/usr/") {
			continue
		}
		volume := s.pod.Spec.Volumes[slices.IndexFunc(s.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		args = append(args, "--dir", filepath.Dir(filepath.Clean(mount.MountPath)),
			"--bind", filepath.Join(s.volumeDir(volume), mount.SubPath), mount.MountPath)
		if mount.ReadOnly {
			readOnly = append(readOnly, "--remount-ro", mount.MountPath)
		}
	}
	if ptr.Deref(ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{}).ReadOnlyRootFilesystem, false) {
		readOnly = append(readOnly, "--remount-ro", "/")
	}
	return append(args, readOnly...)
}

// user returns the command that drops root. Without a word in the spec, the user is that of distroless images.
func (c *container) user() []string {
	nonRoot := new(int64(65532))
	own, pod := ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{}), c.sandbox.pod.Spec.SecurityContext
	group := cmp.Or(own.RunAsGroup, pod.RunAsGroup, nonRoot)
	return []string{
		"setpriv", fmt.Sprint("--reuid=", *cmp.Or(own.RunAsUser, pod.RunAsUser, nonRoot)),
		fmt.Sprint("--regid=", *group), fmt.Sprint("--groups=", *cmp.Or(pod.FSGroup, group)),
	}
}

func (c *container) environment(ctx context.Context) ([]string, error) {
	s := c.sandbox
	server, err := url.Parse(s.cluster.Config.Host)
	if err != nil {
		return nil, err
	}
	variables := []string{
		"PATH=" + os.Getenv("PATH"), "HOSTNAME=" + s.pod.Name,
		"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port(),
	}
	for _, variable := range c.spec.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.SecretKeyRef != nil:
			var secret corev1.Secret
			err = s.cluster.cache.Get(ctx, client.ObjectKey{Namespace: s.pod.Namespace, Name: from.SecretKeyRef.Name}, &secret)
			variable.Value = string(secret.Data[from.SecretKeyRef.Key])
		default:
			variable.Value, err = s.field(from.FieldRef)
		}
		if err != nil {
			return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		}
		variables = append(variables, variable.Name+"="+variable.Value)
	}
	return variables, nil
}

// arguments leaves out the command's first word, which names the program in its image.
func (c *container) arguments(variables []string) []string {
	var references []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		references = append(references, "$("+name+")", value)
	}
	args, expander := slices.Concat(c.spec.Command[min(1, len(c.spec.Command)):], c.spec.Args), strings.NewReplacer(references...)
	for i, arg := range args {
		args[i] = expander.Replace(arg)
	}
	return args
}

// prober is as trusting as the kubelet, and more patient: all pods share a few cores.
var prober = &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{
	TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, IdleConnTimeout: time.Minute,
}}

func (c *container) isReady(ctx context.Context) bool {
	probe := c.spec.ReadinessProbe
	if !c.isRunning() || probe == nil || probe.HTTPGet == nil {
		return c.isRunning()
	}
	if c.failures++; c.answers(ctx, probe.HTTPGet) {
		c.failures, c.passed = 0, true
	}
	return c.passed && c.failures < probe.FailureThreshold
}

func (c *container) answers(ctx context.Context, get *corev1.HTTPGetAction) bool {
	address := netip.AddrPortFrom(c.sandbox.address, portNumber(get.Port, []corev1.Container{c.spec}))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet,
		strings.ToLower(string(get.Scheme))+"://"+address.String()+get.Path, nil)
	if err != nil {
		return false
	}
	for _, header := range get.HTTPHeaders {
		request.Header.Set(header.Name, header.Value)
	}
	response, err := prober.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // so that the connection is used again
	return response.StatusCode < http.StatusBadRequest
}
