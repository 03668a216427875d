package seedcluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// podSandbox is what a pod's containers share: a network namespace, and a directory with its volumes.
type podSandbox struct {
	cluster    *Cluster
	pod        *corev1.Pod
	address    netip.Addr
	dir        string
	containers []*container
	// tokens holds the service account's tokens, by audience.
	tokens map[string]string
}

func (k *kubelet) newSandbox(ctx context.Context, admitted *admittedPod) (*podSandbox, error) {
	c, pod := k.cluster, admitted.spec
	s := &podSandbox{
		cluster: c, pod: pod, address: admitted.address, dir: filepath.Join(c.runner.Dir, "pods", string(pod.UID)),
		tokens: map[string]string{},
	}
	for _, spec := range pod.Spec.Containers {
		if program, found := k.programOf(spec); found {
			s.containers = append(s.containers, &container{sandbox: s, spec: spec, program: program.Path})
		}
	}
	hosts := fmt.Appendf(nil, "127.0.0.1 localhost\n%s %s\n", s.address, pod.Name)
	for _, alias := range pod.Spec.HostAliases {
		hosts = fmt.Appendf(hosts, "%s %s\n", alias.IP, strings.Join(alias.Hostnames, " "))
	}
	if err := errors.Join(
		os.MkdirAll(s.dir, 0o755),
		os.WriteFile(s.path("hosts"), hosts, 0o644),
		os.WriteFile(s.path("resolv.conf"), resolverConfig(c.nameServer(), pod.Namespace), 0o644),
		c.connectPod(ctx, s.path("network"), s.address),
	); err != nil {
		s.remove(0)
		return nil, err
	}
	return s, nil
}

func (s *podSandbox) path(elements ...string) string {
	return filepath.Join(append([]string{s.dir}, elements...)...)
}

// sync refreshes the volumes, and starts the containers that do not run.
func (s *podSandbox) sync(ctx context.Context) error {
	// A pod that has started keeps the files of a Secret that has gone.
	if err := s.writeVolumes(ctx); err != nil && s.containers[0].starts == 0 {
		return err
	}
	for _, container := range s.containers {
		if err := container.keepRunning(ctx); err != nil {
			return fmt.Errorf("container %s: %w", container.spec.Name, err)
		}
	}
	return nil
}

func (s *podSandbox) isReady(ctx context.Context) bool {
	for _, container := range s.containers {
		if !container.isReady(ctx) {
			return false
		}
	}
	return true
}

func (s *podSandbox) restarts() map[string]int32 {
	counts := map[string]int32{}
	for _, container := range s.containers {
		counts[container.spec.Name] = container.starts - 1
	}
	return counts
}

func (s *podSandbox) remove(grace time.Duration) {
	var stopping sync.WaitGroup
	for _, container := range s.containers {
		stopping.Go(func() { container.stop(grace) })
	}
	stopping.Wait()
	_ = syscall.Unmount(s.path("network"), syscall.MNT_DETACH) // it may not have got that far
	_ = os.RemoveAll(s.dir)
}

// field returns what the downward API gives a pod.
func (s *podSandbox) field(selector *corev1.ObjectFieldSelector) (string, error) {
	if selector == nil {
		return "", errors.New("the downward API gives only fields")
	}
	value, found := map[string]string{
		"metadata.name": s.pod.Name, "metadata.namespace": s.pod.Namespace, "metadata.uid": string(s.pod.UID),
		"spec.nodeName": nodeName, "status.podIP": s.address.String(), "status.hostIP": s.cluster.Node.String(),
	}[selector.FieldPath]
	if !found {
		return "", fmt.Errorf("the downward API does not give %s", selector.FieldPath)
	}
	return value, nil
}
