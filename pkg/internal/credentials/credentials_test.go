package credentials_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const secretToken = "very-secret"

func kubeconfig(cluster, user string) map[string][]byte {
	return map[string][]byte{naming.KubeconfigKey: fmt.Appendf(nil, `
apiVersion: v1
kind: Config
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {%s}}]
users: [{name: u, user: {%s}}]`, cluster, user)}
}

func TestCredentials(t *testing.T) {
	const server, token = `server: "https://127.0.0.1:1"`, "token: " + secretToken

	creds, errs := credentials.Parse(kubeconfig(server, token))
	require.Empty(t, errs)
	require.Equal(t, credentials.Credentials{Server: "https://127.0.0.1:1", Namespace: "default", Token: secretToken}, creds)
	require.NotContains(t, fmt.Sprintf("%v %+v", creds, &creds), secretToken)

	for finding, data := range map[string]map[string][]byte{
		"data.kubeconfig: Required":             nil,
		"not a kubeconfig":                      {naming.KubeconfigKey: []byte(secretToken)},
		"current-context":                       {naming.KubeconfigKey: []byte("apiVersion: v1\nkind: Config")},
		"users[u].exec":                         kubeconfig(server, token+`, exec: {command: "true"}`),
		"users[u].auth-provider":                kubeconfig(server, token+", auth-provider: {name: oidc}"),
		"users[u].as":                           kubeconfig(server, token+", as-groups: [admins]"),
		"users[u].tokenFile":                    kubeconfig(server, "tokenFile: token.txt"),
		"users[u].client-certificate:":          kubeconfig(server, token+", client-certificate: tls.crt"),
		"users[u].client-key":                   kubeconfig(server, token+", client-key: tls.key"),
		"users[u].client-certificate-data":      kubeconfig(server, "client-certificate-data: YQ=="),
		"users[u]: Required":                    kubeconfig(server, "username: a, password: "+secretToken),
		"clusters[c].certificate-authority:":    kubeconfig(server+", certificate-authority: ca.crt", token),
		"certificate-authority-data: Invalid":   kubeconfig(server+", certificate-authority-data: YQ==", token),
		"clusters[c].insecure-skip-tls-verify":  kubeconfig(server+", insecure-skip-tls-verify: true", token),
		"clusters[c].proxy-url":                 kubeconfig(server+`, proxy-url: "http://127.0.0.1:2"`, token),
		"server: Invalid value: must be an htt": kubeconfig(`server: "http://127.0.0.1:1"`, token),
		"without user name":                     kubeconfig(`server: "https://a:`+secretToken+`@127.0.0.1:1"`, token),
	} {
		t.Run(finding, func(t *testing.T) {
			creds, errs := credentials.Parse(data)
			require.ErrorContains(t, errs.ToAggregate(), finding)
			require.NotContains(t, errs.ToAggregate().Error(), secretToken)
			require.Zero(t, creds)
		})
	}
}

func TestAliasesAreNotWrittenOut(t *testing.T) {
	kubeconfig := "a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a, ", 4000) + "]"
	_, errs := credentials.Parse(map[string][]byte{naming.KubeconfigKey: []byte(kubeconfig)})
	require.ErrorContains(t, errs.ToAggregate(), "excessive aliasing")
}
