package neighbours

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// addVPN answers what a shoot's API server asks through its tunnel, and Gardener checks: a port-forward from a kubelet,
// and the discovery of metrics-server. Nothing reaches a node.
func (n neighbours) addVPN() {
	const proxyPort = 9443
	n.seed.AddServer(seedcluster.Server{
		Pods: map[string]string{v1beta1constants.LabelApp: v1beta1constants.DeploymentNameVPNSeedServer}, Port: proxyPort,
		Serve: n.serveTunnel,
	})
}

func (n neighbours) serveTunnel(ctx context.Context, connection net.Conn, pod *corev1.Pod) error {
	const kubeletPort = "10250"
	config, err := n.servingConfig(ctx, pod.Namespace, v1beta1constants.SecretNameCAVPN, v1beta1constants.DeploymentNameVPNSeedServer)
	if err != nil {
		return err
	}
	tunnel := tls.Server(connection, config)
	connect, err := http.ReadRequest(bufio.NewReader(tunnel))
	if err != nil {
		return err
	}
	host, port, err := net.SplitHostPort(connect.RequestURI)
	if err != nil {
		return err
	}
	ca, handler := v1beta1constants.SecretNameCAMetricsServer, serveMetricsDiscovery
	if port == kubeletPort {
		ca, handler = v1beta1constants.SecretNameCAKubelet, servePortForward
	}
	if config, err = n.servingConfig(ctx, pod.Namespace, ca, host, "metrics-server.kube-system.svc"); err != nil {
		return err
	}
	if _, err := io.WriteString(tunnel, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return err
	}
	serveHTTP(tls.Server(tunnel, config), handler)
	return nil
}

func servePortForward(writer http.ResponseWriter, request *http.Request) {
	if !strings.HasPrefix(request.URL.Path, "/portForward/") {
		http.Error(writer, "the landscape's VPN reaches no kubelet", http.StatusNotImplemented)
		return
	}
	if _, err := httpstream.Handshake(request, writer, []string{"portforward.k8s.io"}); err != nil {
		return // it has answered
	}
	if streams := spdy.NewResponseUpgrader().UpgradeResponse(writer, request, httpstream.NoOpNewStreamHandler); streams != nil {
		<-streams.CloseChan()
		_ = streams.Close()
	}
}

func serveMetricsDiscovery(writer http.ResponseWriter, request *http.Request) {
	const version = "metrics.k8s.io/v1beta1"
	if request.URL.Path != "/apis/"+version {
		http.NotFound(writer, request)
		return
	}
	writer.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(writer).Encode(metav1.APIResourceList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: version,
		APIResources: []metav1.APIResource{{Name: "nodes", Kind: "NodeMetrics", Verbs: []string{"get"}}},
	})
}
