package seedcluster

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// SharedStorage is a host path whose directories outlast pods, and are the same in all clusters. Any other is empty.
const SharedStorage = "/landscape/"

func (s *podSandbox) volumeDir(volume corev1.Volume) string {
	if volume.HostPath != nil && strings.HasPrefix(volume.HostPath.Path, SharedStorage) {
		return filepath.Join(s.cluster.runner.Dir, "storage", filepath.Clean(volume.HostPath.Path))
	}
	return s.path("volumes", volume.Name)
}

func (s *podSandbox) writeVolumes(ctx context.Context) error {
	var errs []error
	for _, volume := range s.pod.Spec.Volumes {
		errs = append(errs, s.writeVolume(ctx, volume))
	}
	return errors.Join(errs...)
}

func (s *podSandbox) writeVolume(ctx context.Context, volume corev1.Volume) error {
	dir := s.volumeDir(volume)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var mode fs.FileMode
	switch {
	case volume.Secret != nil:
		mode = fs.FileMode(*volume.Secret.DefaultMode)
	case volume.ConfigMap != nil:
		mode = fs.FileMode(*volume.ConfigMap.DefaultMode)
	case volume.Projected != nil:
		mode = fs.FileMode(*volume.Projected.DefaultMode)
	default:
		return os.Chmod(dir, 0o777)
	}
	files, err := s.filesOf(ctx, volume)
	if err != nil {
		return err
	}
	group := 0
	if fsGroup := s.pod.Spec.SecurityContext.FSGroup; fsGroup != nil {
		group, mode = int(*fsGroup), mode|0o440
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if present, err := os.ReadFile(path); err == nil && string(present) == content {
			continue
		}
		// A running program must never see half a file.
		staged := s.path("staged")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(staged, []byte(content), mode),
			os.Chown(staged, 0, group), os.Rename(staged, path)); err != nil {
			return err
		}
	}
	return nil
}

func (s *podSandbox) filesOf(ctx context.Context, volume corev1.Volume) (map[string]string, error) {
	files, err := local.VolumeFiles(ctx, s.cluster.cache, s.pod.Namespace, volume)
	if err != nil {
		return nil, err
	}
	for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if token := source.ServiceAccountToken; token != nil {
			if files[token.Path], err = s.token(ctx, token.Audience); err != nil {
				return nil, err
			}
		}
		for _, item := range ptr.Deref(source.DownwardAPI, corev1.DownwardAPIProjection{}).Items {
			if files[item.Path], err = s.field(item.FieldRef); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// token returns one of the pod's service account. It outlasts the landscape, so it is never renewed.
func (s *podSandbox) token(ctx context.Context, audience string) (string, error) {
	const month = 30 * 24 * 60 * 60
	if token, found := s.tokens[audience]; found {
		return token, nil
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(month)), Audiences: strings.Fields(audience),
	}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.pod.Namespace, Name: s.pod.Spec.ServiceAccountName}}
	if err := s.cluster.SubResource("token").Create(ctx, account, request); err != nil {
		return "", err
	}
	s.tokens[audience] = request.Status.Token
	return request.Status.Token, nil
}
