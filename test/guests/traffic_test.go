package guests

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// startKubeProxies starts one in the guest, and one for its host.
func (n node) startKubeProxies() {
	n.kubectl("", "create", "serviceaccount", "kube-proxy")
	n.kubectl("", "create", "clusterrolebinding", "kube-proxy", "--clusterrole=system:node-proxier", "--serviceaccount=default:kube-proxy")
	token := strings.TrimSpace(n.kubectl("", "create", "token", "kube-proxy"))
	// It finds the API server as the kubelet does.
	n.run(fmt.Sprintf(`curl --silent --fail --output /run/kube-proxy %s; install /run/kube-proxy /opt/kube-proxy; rm /run/kube-proxy
sed '/^users:/,$d' /var/lib/kubelet/kubeconfig-real > /opt/kubeconfig
echo "users: [{name: $(sed -n 's/^ *user: //p' /opt/kubeconfig), user: {token: %s}}]" >> /opt/kubeconfig
systemd-run --no-block --unit=kube-proxy /opt/kube-proxy --kubeconfig=/opt/kubeconfig --hostname-override=%s --cluster-cidr=100.96.0.0/11`,
		guests.KubeProxyURL, token, local.ShellQuote(n.instance.Name)))

	host := &corev1.Node{}
	host.Name = n.instance.Status.NodeName
	err := land.Provider.Status().Patch(n.Context(), host, client.RawPatch(types.MergePatchType,
		fmt.Appendf(nil, `{"status": {"addresses": [{"type": "InternalIP", "address": %q}]}}`, guests.HostAddress)))
	process, startErr := land.Provider.Hypervisor.StartKubeProxy(n.Context(), land.Provider.Cluster, host.Name)
	require.NoError(n, errors.Join(err, startErr))
	n.Cleanup(process.Stop)
}

// answerThroughLoadBalancers needs the keeper, which tells the address that a request comes from.
func (n node) answerThroughLoadBalancers() {
	n.startKubeProxies()
	inside, outside := netip.MustParseAddr("198.18.1.10"), netip.MustParseAddr("198.18.2.10")
	for _, policy := range []string{"Cluster", "Local"} {
		service := &corev1.Service{}
		name := strings.ToLower(policy)
		n.apply(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: LoadBalancer, externalTrafficPolicy: %s,
  loadBalancerSourceRanges: [198.18.1.0/24], selector: {app: keeper}, ports: [{port: 80, targetPort: 8080}]}}`, name, policy)
		fetch := func(from netip.Addr) (string, error) {
			return land.Provider.Hypervisor.Fetch(n.Context(), from, "http://"+service.Status.LoadBalancer.Ingress[0].IP+"/cgi-bin/client")
		}
		var seen string
		answered := func(t require.TestingT) {
			require.NoError(t, n.cluster().Get(n.Context(), client.ObjectKey{Namespace: "default", Name: name}, service))
			require.NotEmpty(t, service.Status.LoadBalancer.Ingress)
			var err error
			seen, err = fetch(inside)
			require.NoError(t, err)
		}
		eventually(n.T, answered)
		require.Equal(n, policy == "Local", netip.MustParseAddr(seen) == inside, "with %s, the pod sees %s", policy, seen)
		_, err := fetch(outside)
		require.ErrorContains(n, err, "curl: (28)", "a time-out")

		n.kubectl("", "patch", "service", name, "-p", `{"spec": {"loadBalancerSourceRanges": ["198.18.2.0/24"]}}`)
		eventually(n.T, func(t require.TestingT) {
			_, err := fetch(outside)
			require.NoError(t, err, "only the ranges have kept it out")
		})
	}
}
