package controlplane

import (
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityconstants "github.com/gardener/gardener/pkg/apis/security/v1alpha1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

const (
	providerSecretName     = "cloud-provider-config"
	providerMountPath      = "/etc/kubevirt"
	providerKubeconfigPath = providerMountPath + "/" + naming.KubeconfigKey
	cloudConfigKey         = "cloud-config.yaml"
)

// providerSecret holds a kubeconfig that is rebuilt from the allowed fields. The user's own never reaches a pod.
func (c ControlPlane) providerSecret() (*corev1.Secret, error) {
	creds, tokenFile := c.Credentials, ""
	if creds.ShortLived {
		// client-go reads the file again every minute, so a new token needs no restart.
		tokenFile = providerMountPath + "/" + securityconstants.DataKeyToken
	}
	kubeconfig, err := creds.Kubeconfig("provider", tokenFile)
	if err != nil {
		return nil, err
	}

	config := cloudconfig.Config{
		Kubeconfig: providerKubeconfigPath, Namespace: creds.Namespace, Owner: c.Owner, IPFamilies: c.IPFamilies,
		OnPodNetwork: shootnetworks.NodeNetwork(c.Networks) == nil,
	}
	// A former namespace may be gone, and a watch of it would hold up the others.
	if network := shootnetworks.NodeNetwork(c.Networks); network != nil && network.ClaimNamespace != "" {
		config.ClaimNamespaces = []string{network.ClaimNamespace}
	}
	if len(config.IPFamilies) == 0 {
		config.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	if c.hasCSIDriver() {
		config.HasCSIDriver, config.BoundClasses, config.StorageClasses = true, c.Profile.BoundClasses(), c.providerClasses()
	}
	if profile := c.Profile.Config; profile != nil && profile.LoadBalancers != nil {
		config.LoadBalancers = *profile.LoadBalancers
	}
	configYAML, err := yaml.Marshal(config)

	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: providerSecretName, Namespace: c.SeedNamespace},
		Data:       map[string][]byte{naming.KubeconfigKey: kubeconfig, cloudConfigKey: configYAML},
	}, err
}

func (c ControlPlane) providerVolume() corev1.Volume {
	sources := []corev1.VolumeProjection{
		{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: providerSecretName}}},
	}
	if c.Credentials.ShortLived {
		sources = append(sources, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: v1beta1constants.SecretNameCloudProvider},
			Items:                []corev1.KeyToPath{{Key: securityconstants.DataKeyToken, Path: securityconstants.DataKeyToken}},
		}})
	}
	return corev1.Volume{
		Name: providerSecretName, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: sources}},
	}
}

var providerMount = corev1.VolumeMount{Name: providerSecretName, MountPath: providerMountPath, ReadOnly: true}
