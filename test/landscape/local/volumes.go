package local

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// VolumeFiles returns the files that a volume takes from Secrets and ConfigMaps, directly or by projection.
func VolumeFiles(ctx context.Context, cluster client.Reader, namespace string, volume corev1.Volume) (map[string]string, error) {
	sources := ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources
	if secret := volume.Secret; secret != nil {
		sources = append(sources, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.SecretName},
			Items:                secret.Items, Optional: secret.Optional,
		}})
	}
	if configMap := volume.ConfigMap; configMap != nil {
		sources = append(sources, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: configMap.LocalObjectReference, Items: configMap.Items, Optional: configMap.Optional,
		}})
	}

	files := map[string]string{}
	for _, projection := range sources {
		source, err := readProjection(ctx, cluster, namespace, projection)
		if err != nil && (!source.optional || !apierrors.IsNotFound(err)) {
			return nil, fmt.Errorf("volume %s: %w", volume.Name, err)
		}
		if len(source.items) == 0 {
			maps.Copy(files, source.data)
		}
		for _, item := range source.items {
			if content, found := source.data[item.Key]; found {
				files[item.Path] = content
			} else if !source.optional {
				return nil, fmt.Errorf("volume %s: its source has no key %s", volume.Name, item.Key)
			}
		}
	}
	return files, nil
}

type projected struct {
	data     map[string]string
	items    []corev1.KeyToPath
	optional bool
}

func readProjection(
	ctx context.Context, cluster client.Reader, namespace string, projection corev1.VolumeProjection,
) (projected, error) {
	data := map[string]string{}
	addBytes := func(binary map[string][]byte) {
		for key, value := range binary {
			data[key] = string(value)
		}
	}
	if from := projection.ConfigMap; from != nil {
		var configMap corev1.ConfigMap
		err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: from.Name}, &configMap)
		maps.Copy(data, configMap.Data)
		addBytes(configMap.BinaryData)
		return projected{data, from.Items, ptr.Deref(from.Optional, false)}, err
	}
	if from := projection.Secret; from != nil {
		var secret corev1.Secret
		err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: from.Name}, &secret)
		addBytes(secret.Data)
		return projected{data, from.Items, ptr.Deref(from.Optional, false)}, err
	}
	return projected{}, nil
}
