package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Container is one container of a pod that an API server holds, to be run as a process.
type Container struct {
	// Name names the log. The containers of one PodName share their volumes; without one, a container is alone.
	Name, PodName string
	Namespace     string
	Pod           corev1.PodSpec
	// ContainerName selects the container, and Program stands for its image.
	ContainerName string
	Program       string
	// KubeconfigFlag passes the pod's service account, in place of the in-cluster configuration.
	// Without one, it is passed as KUBECONFIG.
	KubeconfigFlag string
	// MoreArgs follow the container's own. They move its listeners to free loopback ports.
	MoreArgs []string
}

// Run starts a container with its own arguments, environment, volumes and service account.
// Volumes become directories, and their mount paths are rewritten wherever they appear.
func (c *Cluster) Run(ctx context.Context, spec Container) (*Process, error) {
	index := slices.IndexFunc(spec.Pod.Containers, func(container corev1.Container) bool {
		return container.Name == spec.ContainerName
	})
	if index < 0 {
		return nil, fmt.Errorf("the pod of %s has no container %s", spec.Name, spec.ContainerName)
	}
	container := spec.Pod.Containers[index]
	program, err := c.runner.containerProgram(spec.Program)
	if err != nil {
		return nil, err
	}
	paths, err := c.mountVolumes(ctx, spec, container.VolumeMounts)
	if err != nil {
		return nil, err
	}

	var args, env []string
	for _, arg := range slices.Concat(container.Command[min(1, len(container.Command)):], container.Args) {
		args = append(args, paths.Replace(arg))
	}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil {
			if from.FieldRef == nil || from.FieldRef.FieldPath != "metadata.namespace" {
				return nil, fmt.Errorf("cannot provide variable %s of %s", variable.Name, spec.Name)
			}
			variable.Value = spec.Namespace
		}
		env = append(env, variable.Name+"="+paths.Replace(variable.Value))
	}
	if spec.Pod.ServiceAccountName != "" {
		kubeconfig, err := c.ServiceAccountKubeconfig(ctx, spec.Namespace, spec.Pod.ServiceAccountName)
		if err != nil {
			return nil, err
		}
		path, err := c.runner.WriteFile(filepath.Join("pods", spec.Name, "service-account"), kubeconfig)
		if err != nil {
			return nil, err
		}
		if spec.KubeconfigFlag != "" {
			args = append(args, spec.KubeconfigFlag+"="+path)
		} else {
			env = append(env, "KUBECONFIG="+path)
		}
	}
	return c.runner.Start(spec.Name, program, append(args, spec.MoreArgs...), env)
}

// RefreshVolumes brings the files of a running pod's first container up to date, as the kubelet does.
func (c *Cluster) RefreshVolumes(ctx context.Context, spec Container) error {
	_, err := c.mountVolumes(ctx, spec, spec.Pod.Containers[0].VolumeMounts)
	return err
}

func (c *Cluster) mountVolumes(ctx context.Context, spec Container, mounts []corev1.VolumeMount) (*strings.Replacer, error) {
	var pairs []string
	pod := filepath.Join("pods", cmp.Or(spec.PodName, spec.Name))
	for _, mount := range mounts {
		dir := filepath.Join(c.runner.Dir, pod, mount.Name)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		pairs = append(pairs, strings.TrimSuffix(mount.MountPath, "/"), dir)
	}
	paths := strings.NewReplacer(pairs...)
	for _, volume := range spec.Pod.Volumes {
		if !slices.ContainsFunc(mounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name }) {
			continue
		}
		var files map[string]string
		// Like the kubelet, wait for what another controller has yet to write.
		if err := Await(ctx, 2*time.Minute, func() (err error) {
			files, err = VolumeFiles(ctx, c, spec.Namespace, volume)
			return err
		}); err != nil {
			return nil, err
		}
		for name, content := range files {
			// A running program must never see half a file.
			path, err := c.runner.WriteFile(filepath.Join(pod, volume.Name, name+".new"),
				[]byte(paths.Replace(content)))
			if err := cmp.Or(err, os.Rename(path, strings.TrimSuffix(path, ".new"))); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}
