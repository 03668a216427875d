package gardenlet

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	resourcemanagerv1alpha1 "github.com/gardener/gardener/pkg/apis/config/resourcemanager/v1alpha1"
	secretsutils "github.com/gardener/gardener/pkg/utils/secrets"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// kubeletAccess is what a shoot's control plane needs beyond the API server, once real kubelets join it.
type kubeletAccess struct {
	// ca signs the certificate that guests see, and their own.
	ca *secretsutils.Certificate
	// url is the API server's, for guests.
	url string
	// webhookPort is where gardener-resource-manager changes pods, and decides what gardener-node-agent may do.
	webhookPort int

	certDir   string
	processes []*local.Process
}

// checkRealGuests refuses a shoot whose nodes would never become usable.
func (o *operation) checkRealGuests() error {
	if o.shoot.Spec.Kubernetes.Version != local.KubernetesVersion {
		return fmt.Errorf("with real guests, a shoot needs Kubernetes %s, as there is no other kubelet; see example/guests", local.KubernetesVersion)
	}
	return nil
}

// admitKubelets configures an API server that has yet to start as gardenlet would, for bootstrap tokens and node agents.
func (o *operation) admitKubelets(apiServer *envtest.APIServer) (*kubeletAccess, error) {
	access := &kubeletAccess{webhookPort: o.Runner.FreePort(), certDir: apiServer.CertDir}
	var err error
	if access.ca, err = (&secretsutils.CertificateSecretConfig{
		Name: "ca", CommonName: "shoot", CertType: secretsutils.CACert,
	}).GenerateCertificate(); err != nil {
		return nil, err
	}
	serving, err := (&secretsutils.CertificateSecretConfig{
		Name: "api", CommonName: guests.APIServerName, DNSNames: []string{guests.APIServerName},
		CertType: secretsutils.ServerCert, SigningCA: access.ca,
	}).GenerateCertificate()
	if err != nil {
		return nil, err
	}
	authorizer, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: "authorizer",
		Contexts:       map[string]*clientcmdapi.Context{"authorizer": {Cluster: "authorizer"}},
		Clusters: map[string]*clientcmdapi.Cluster{"authorizer": {
			Server:        "https://" + local.Loopback(access.webhookPort) + "/webhooks/auth/nodeagent",
			TLSServerName: "localhost", CertificateAuthority: filepath.Join(o.plane.Seed.certDir, "tls.crt"),
		}},
	})
	for name, content := range map[string][]byte{
		"shoot-ca.crt": access.ca.CertificatePEM, "shoot-ca.key": access.ca.PrivateKeyPEM,
		"guests.crt": serving.CertificatePEM, "guests.key": serving.PrivateKeyPEM, "authorizer.kubeconfig": authorizer,
	} {
		err = errors.Join(err, os.WriteFile(access.file(name), content, 0o600))
	}
	apiServer.Configure().
		Set("tls-sni-cert-key", access.file("guests.crt")+","+access.file("guests.key")).
		Set("enable-bootstrap-token-auth", "true").
		Set("enable-admission-plugins", "NodeRestriction").
		Set("authorization-mode", "Node,RBAC,Webhook").
		Set("authorization-webhook-config-file", access.file("authorizer.kubeconfig")).
		Set("authorization-webhook-version", "v1").
		Set("authorization-webhook-cache-unauthorized-ttl", "1s")
	return access, err
}

func (a *kubeletAccess) file(name string) string {
	return filepath.Join(a.certDir, name)
}

// VolumeControllers are those of kube-controller-manager that persistent volumes need.
var VolumeControllers = []string{
	"persistentvolume-binder-controller", "persistentvolume-attach-detach-controller",
	"persistentvolume-protection-controller", "persistentvolumeclaim-protection-controller",
}

// serveKubelets opens the running API server to guests, and starts the controllers that their nodes and pods need.
func (o *operation) serveKubelets() error {
	access, shoot := o.plane.kubelets, o.plane.Shoot
	// envtest keeps the key of its own client CA to itself. The API server reads this file again when it changes.
	clientCAs := access.file("client-cert-auth-ca.crt")
	trusted, err := os.ReadFile(clientCAs)
	if err != nil {
		return err
	}
	server, err := url.Parse(shoot.Config.Host)
	if err != nil {
		return err
	}
	access.url, err = o.Gateway.ExposeAPIServer(server.Host)
	if err := errors.Join(err, os.WriteFile(clientCAs, append(trusted, access.ca.CertificatePEM...), 0o600)); err != nil {
		return err
	}

	for program, args := range map[string][]string{
		"kube-scheduler": nil,
		"kube-controller-manager": {
			"--controllers=" + strings.Join(append([]string{
				"certificatesigningrequest-approving-controller", "certificatesigningrequest-signing-controller", "node-lifecycle-controller",
				"daemonset-controller", "replicaset-controller", "pod-garbage-collector-controller", "root-ca-certificate-publisher-controller", "endpointslice-controller",
			}, VolumeControllers...), ","),
			"--root-ca-file=" + access.file("shoot-ca.crt"),
			"--cluster-signing-cert-file=" + access.file("shoot-ca.crt"),
			"--cluster-signing-key-file=" + access.file("shoot-ca.key"),
		},
	} {
		args = append(args, "--kubeconfig="+shoot.Kubeconfig, "--secure-port=0", "--leader-elect=false")
		process, err := o.Runner.Start(o.namespace()+"-"+program, o.Runner.Kubernetes(program), args, nil)
		if err != nil {
			return err
		}
		access.processes = append(access.processes, process)
	}
	return nil
}

// configureResourceManager switches on what gardenlet does for a shoot with nodes.
func (a *kubeletAccess) configureResourceManager(config *resourcemanagerv1alpha1.ResourceManagerConfiguration) {
	namespace := &config.SourceClientConnection.Namespaces[0]
	config.Server.Webhooks.Port = int32(a.webhookPort)
	config.Webhooks.NodeAgentAuthorizer = resourcemanagerv1alpha1.NodeAgentAuthorizerWebhookConfig{
		Enabled: true, MachineNamespace: namespace,
	}
	config.Webhooks.ProjectedTokenMount.Enabled = true
	config.Webhooks.KubernetesServiceHost = resourcemanagerv1alpha1.KubernetesServiceHostWebhookConfig{Enabled: true, Host: guests.APIServerName}
	config.Controllers.CSRApprover = resourcemanagerv1alpha1.CSRApproverControllerConfig{
		Enabled: true, MachineNamespace: namespace,
	}
	config.Controllers.NodeCriticalComponents.Enabled = true
}
