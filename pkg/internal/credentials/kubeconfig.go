package credentials

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Kubeconfig writes credentials with a token as a shoot's Secret holds them, unless admission would refuse that.
func (c Credentials) Kubeconfig(user string) ([]byte, error) {
	const name = "provider"
	data, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user, Namespace: c.Namespace}},
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: c.Server, TLSServerName: c.TLSServerName, CertificateAuthorityData: []byte(c.CA)},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{user: {Token: c.Token}},
	})
	if err != nil {
		return nil, err
	}
	_, errs := ParseKubeconfig(data, field.NewPath(naming.KubeconfigKey))
	return data, errorclass.Invalid(errs)
}
