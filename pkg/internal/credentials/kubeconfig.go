package credentials

import (
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Kubeconfig writes the credentials as a kubeconfig. If tokenFile is set, the token is read from there, and not written.
func (c Credentials) Kubeconfig(user, tokenFile string) ([]byte, error) {
	const name = "provider"
	login := &clientcmdapi.AuthInfo{TokenFile: tokenFile}
	if tokenFile == "" {
		login.Token, login.ClientCertificateData, login.ClientKeyData = c.Token, []byte(c.ClientCertificate), []byte(c.ClientKey)
	}
	return clientcmd.Write(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user, Namespace: c.Namespace}},
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: c.Server, TLSServerName: c.TLSServerName, CertificateAuthorityData: []byte(c.CA)},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{user: login},
	})
}
