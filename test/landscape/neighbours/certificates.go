package neighbours

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"slices"
	"strings"

	secretsutils "github.com/gardener/gardener/pkg/utils/secrets"
	secretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// servingConfig has the newest of a control plane's CAs of that name vouch for the hosts.
func (n neighbours) servingConfig(ctx context.Context, namespace, caName string, hosts ...string) (*tls.Config, error) {
	var secrets corev1.SecretList
	if err := n.client.List(ctx, &secrets,
		client.InNamespace(namespace), client.MatchingLabels{secretsmanager.LabelKeyName: caName}); err != nil {
		return nil, err
	}
	if len(secrets.Items) == 0 {
		return nil, fmt.Errorf("namespace %s has no %s", namespace, caName)
	}
	newest := slices.MaxFunc(secrets.Items, func(a, b corev1.Secret) int {
		return strings.Compare(a.Labels[secretsmanager.LabelKeyIssuedAtTime], b.Labels[secretsmanager.LabelKeyIssuedAtTime])
	})
	ca, err := tls.X509KeyPair(newest.Data[secretsutils.DataKeyCertificateCA], newest.Data[secretsutils.DataKeyPrivateKeyCA])
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{NotBefore: ca.Leaf.NotBefore, NotAfter: ca.Leaf.NotAfter}
	template.Subject.CommonName = "stand-in"
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	// With the CA's own key, as making another would take a second.
	certificate, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, ca.Leaf.PublicKey, ca.PrivateKey)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: ca.PrivateKey}}}, err
}
