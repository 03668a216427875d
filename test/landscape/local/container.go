package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Container is one container of a pod that an API server holds, to be run as a process.
type Container struct {
	// Name names the log.
	Name      string
	Namespace string
	Pod       corev1.PodSpec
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
	return c.runner.Start(spec.Name, c.runner.Program(spec.Program), append(args, spec.MoreArgs...), env)
}

// RefreshVolumes brings the files of a running pod's first container up to date, as the kubelet does.
func (c *Cluster) RefreshVolumes(ctx context.Context, spec Container) error {
	_, err := c.mountVolumes(ctx, spec, spec.Pod.Containers[0].VolumeMounts)
	return err
}

func (c *Cluster) mountVolumes(ctx context.Context, spec Container, mounts []corev1.VolumeMount) (*strings.Replacer, error) {
	var pairs []string
	for _, mount := range mounts {
		pairs = append(pairs, strings.TrimSuffix(mount.MountPath, "/"),
			filepath.Join(c.runner.Dir, "pods", spec.Name, mount.Name))
	}
	paths := strings.NewReplacer(pairs...)
	for _, volume := range spec.Pod.Volumes {
		if !slices.ContainsFunc(mounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name }) {
			continue
		}
		var files map[string]string
		// Like the kubelet, wait for what another controller has yet to write.
		if err := Await(ctx, 2*time.Minute, func() (err error) {
			files, err = c.VolumeFiles(ctx, spec.Namespace, volume)
			return err
		}); err != nil {
			return nil, err
		}
		for name, content := range files {
			// A running program must never see half a file.
			path, err := c.runner.WriteFile(filepath.Join("pods", spec.Name, volume.Name, name+".new"),
				[]byte(paths.Replace(content)))
			if err := cmp.Or(err, os.Rename(path, strings.TrimSuffix(path, ".new"))); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

// VolumeFiles returns the files that a pod would find in a Secret, ConfigMap or projected volume.
func (c *Cluster) VolumeFiles(ctx context.Context, namespace string, volume corev1.Volume) (map[string]string, error) {
	sources := ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources
	if secret := volume.Secret; secret != nil {
		sources = append(sources, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.SecretName}, Items: secret.Items,
		}})
	}
	if configMap := volume.ConfigMap; configMap != nil {
		sources = append(sources, corev1.VolumeProjection{
			ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: configMap.LocalObjectReference, Items: configMap.Items},
		})
	}

	files := map[string]string{}
	for _, projection := range sources {
		data, items, err := c.projectedData(ctx, namespace, projection)
		if err != nil {
			return nil, err
		}
		if len(items) == 0 {
			maps.Copy(files, data)
		}
		for _, item := range items {
			if files[item.Path] = data[item.Key]; files[item.Path] == "" {
				return nil, fmt.Errorf("volume %s: its source has no key %s", volume.Name, item.Key)
			}
		}
	}
	return files, nil
}

func (c *Cluster) projectedData(
	ctx context.Context, namespace string, projection corev1.VolumeProjection,
) (map[string]string, []corev1.KeyToPath, error) {
	switch {
	case projection.ConfigMap != nil:
		var configMap corev1.ConfigMap
		err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: projection.ConfigMap.Name}, &configMap)
		return configMap.Data, projection.ConfigMap.Items, err
	case projection.Secret != nil:
		var secret corev1.Secret
		err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: projection.Secret.Name}, &secret)
		data := map[string]string{}
		for key, value := range secret.Data {
			data[key] = string(value)
		}
		return data, projection.Secret.Items, err
	}
	return nil, nil, errors.New("only Secrets and ConfigMaps can be projected")
}
