package neighbours

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	istiov1beta1 "istio.io/client-go/pkg/apis/networking/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// addIngressGateway passes TLS through to the API server whose VirtualService has the name that the client asks for.
func (n neighbours) addIngressGateway() {
	const httpsTargetPort, https = 9443, 443
	n.seed.AddServer(seedcluster.Server{
		Pods: map[string]string{v1beta1constants.LabelApp: v1beta1constants.DefaultIngressGatewayAppLabelValue}, Port: httpsTargetPort,
		Serve: func(ctx context.Context, connection net.Conn, gateway *corev1.Pod) error {
			name, connection := peekServerName(ctx, connection)
			var routes istiov1beta1.VirtualServiceList
			if err := n.client.List(ctx, &routes, client.UnsafeDisableDeepCopy); err != nil {
				return err
			}
			for _, route := range routes.Items {
				// Gardener's routes start with the name of the API server's Service.
				prefix, _, found := strings.Cut(route.Name, v1beta1constants.DeploymentNameKubeAPIServer)
				if found && slices.Contains(route.Spec.Hosts, name) {
					service := client.ObjectKey{Namespace: route.Namespace, Name: prefix + v1beta1constants.DeploymentNameKubeAPIServer}
					return n.seed.Forward(ctx, connection, gateway, service, https)
				}
			}
			return fmt.Errorf("no VirtualService has the host %q", name)
		},
	})
}

// peekServerName returns the name in a TLS client's hello, and the connection with that hello unread.
func peekServerName(ctx context.Context, connection net.Conn) (name string, _ net.Conn) {
	var hello bytes.Buffer
	_ = tls.Server(redirected{connection, io.TeeReader(connection, &hello), io.Discard}, &tls.Config{
		GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
			name = info.ServerName
			return nil, io.EOF // that is all that it was needed for
		},
	}).HandshakeContext(ctx)
	return name, redirected{connection, io.MultiReader(&hello, connection), connection}
}

type redirected struct {
	net.Conn
	reader io.Reader
	writer io.Writer
}

func (r redirected) Read(buffer []byte) (int, error)  { return r.reader.Read(buffer) }
func (r redirected) Write(buffer []byte) (int, error) { return r.writer.Write(buffer) }
