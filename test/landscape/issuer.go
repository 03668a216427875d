package landscape

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	cryptorand "crypto/rand"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"

	"github.com/gardener/gardener/pkg/utils/workloadidentity"
	"k8s.io/client-go/util/keyutil"
)

// Audience is the one that the provider cluster accepts in workload identity tokens.
const Audience = "kubevirt"

// issuer holds the flags with which gardener-apiserver signs tokens, and the provider's API server verifies them.
type issuer struct {
	gardenFlags   []string
	providerFlags map[string]string
}

// startIssuer publishes the garden's public key on loopback, as Gardener's discovery server does.
func (l *Landscape) startIssuer() (issuer, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), cryptorand.Reader)
	if err != nil {
		return issuer{}, err
	}
	documents := http.NewServeMux()
	server := httptest.NewTLSServer(documents)
	l.Defer(server.Close)

	discovery, discoveryErr := workloadidentity.OpenIDConfig(server.URL, key.Public())
	keys, keysErr := workloadidentity.JWKS(key.Public())
	for path, document := range map[string][]byte{"/.well-known/openid-configuration": discovery, "/jwks": keys} {
		documents.HandleFunc(path, func(writer http.ResponseWriter, _ *http.Request) { _, _ = writer.Write(document) })
	}
	keyPEM, pemErr := keyutil.MarshalPrivateKeyToPEM(key)
	keyFile, keyErr := l.WriteFile("issuer.key", keyPEM)
	caFile, caErr := l.WriteFile("issuer.crt",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return issuer{
		gardenFlags: []string{
			"--workload-identity-token-issuer=" + server.URL, "--workload-identity-signing-key-file=" + keyFile,
		},
		providerFlags: map[string]string{
			"oidc-issuer-url": server.URL, "oidc-ca-file": caFile, "oidc-client-id": Audience,
			"oidc-signing-algs": "ES256", "oidc-username-prefix": "-",
		},
	}, errors.Join(discoveryErr, keysErr, pemErr, keyErr, caErr)
}
