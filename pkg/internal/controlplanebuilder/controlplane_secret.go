package controlplanebuilder

import (
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityconstants "github.com/gardener/gardener/pkg/apis/security/v1alpha1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig"
)

const (
	providerSecretName     = "cloud-provider-config"
	providerMountPath      = "/etc/kubevirt"
	providerKubeconfigPath = providerMountPath + "/" + credentials.KubeconfigKey
	cloudConfigKey         = "cloud-config.yaml"
)

// cloudConfig is the cloud controller's configuration file. A missing key keeps its default, so none is omitted.
type cloudConfig struct {
	Kubeconfig   string            `json:"kubeconfig"`
	Namespace    string            `json:"namespace"`
	InfraLabels  map[string]string `json:"infraLabels"`
	LoadBalancer struct {
		Enabled      bool `json:"enabled"`
		Selectorless bool `json:"selectorless"`
		// EnableEPSController stays off. That controller rewrites the endpoints of every shoot in the namespace,
		// and panics when a load balancer's last endpoint moves. Our machine driver writes the endpoints instead.
		EnableEPSController bool `json:"enableEPSController"`
	} `json:"loadBalancer"`
	InstancesV2 struct {
		Enabled bool `json:"enabled"`
		// ZoneAndRegionEnabled stays off, as it needs a cluster-wide grant. The Worker sets those labels.
		ZoneAndRegionEnabled bool `json:"zoneAndRegionEnabled"`
	} `json:"instancesV2"`
}

// providerSecret holds a kubeconfig that is rebuilt from the allowed fields. The user's own never reaches a pod.
func (c ControlPlane) providerSecret() (*corev1.Secret, error) {
	const name = "provider"
	creds := c.Credentials
	user := &clientcmdapi.AuthInfo{
		Token: creds.Token, ClientCertificateData: []byte(creds.ClientCertificate), ClientKeyData: []byte(creds.ClientKey),
	}
	if creds.ShortLived {
		// client-go reads the file again every minute, so a new token needs no restart.
		user = &clientcmdapi.AuthInfo{TokenFile: providerMountPath + "/" + securityconstants.DataKeyToken}
	}
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: creds.Namespace}},
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: creds.Server, TLSServerName: creds.TLSServerName, CertificateAuthorityData: []byte(creds.CA)},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: user},
	})
	if err != nil {
		return nil, err
	}

	config := cloudConfig{
		Kubeconfig: providerKubeconfigPath, Namespace: creds.Namespace, InfraLabels: naming.OwnerLabels(c.Owner),
	}
	config.LoadBalancer.Enabled, config.InstancesV2.Enabled = true, true
	// A selector finds launcher pods, whose addresses are the VMs' only on the pod network.
	config.LoadBalancer.Selectorless = netconfig.NodeNetwork(c.Networks) != nil
	configYAML, err := yaml.Marshal(config)

	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: providerSecretName, Namespace: c.SeedNamespace},
		Data:       map[string][]byte{credentials.KubeconfigKey: kubeconfig, cloudConfigKey: configYAML},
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
