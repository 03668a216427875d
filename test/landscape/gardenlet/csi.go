package gardenlet

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/gardener/gardener/pkg/resourcemanager/webhook/kubernetesservicehost"
	"github.com/gardener/gardener/pkg/resourcemanager/webhook/projectedtokenmount"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// CSIController is the running CSI controller of a shoot.
type CSIController struct {
	// Driver is our container, which the ControllerClient calls.
	Driver *local.Process
	csi.ControllerClient

	sidecars []*local.Process
}

// sidecarPrograms maps the containers that run beside the driver to their programs, by Deployment.
var sidecarPrograms = map[string]map[string]string{
	desiredcontrolplane.CSIControllerName: {
		"csi-provisioner": "csi-provisioner", "csi-attacher": "csi-attacher", "csi-resizer": "csi-resizer", "csi-snapshotter": "csi-snapshotter",
	},
	"csi-snapshot-controller": {"csi-snapshot-controller": "snapshot-controller"},
}

// StartCSIDriver runs our container of the CSI controller's Deployment. A shoot with simulated guests has it only on demand.
func (p *ControlPlane) StartCSIDriver(ctx context.Context, technicalID string) error {
	connection, err := grpc.NewClient("unix://"+filepath.Join(p.Seed.runner.Dir, "pods", csiPod(technicalID), "socket", "csi.sock"),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
	if err != nil {
		return err
	}
	p.Seed.runner.Defer(func() { _ = connection.Close() })
	p.CSI = &CSIController{ControllerClient: csi.NewControllerClient(connection)}
	p.CSI.Driver, err = p.runCSIContainer(ctx, technicalID, desiredcontrolplane.CSIControllerName, desiredcontrolplane.CSIContainerName, naming.CSIDriverProgram)
	return err
}

// StartCSI also builds and runs Kubernetes' sidecars, and the snapshot controller.
func (p *ControlPlane) StartCSI(ctx context.Context, technicalID string) error {
	if err := errors.Join(p.Seed.runner.BuildCSISidecars(ctx), p.StartCSIDriver(ctx, technicalID)); err != nil {
		return err
	}
	for deployment, containers := range sidecarPrograms {
		for container, program := range containers {
			process, err := p.runCSIContainer(ctx, technicalID, deployment, container, program)
			if err != nil {
				return err
			}
			p.CSI.sidecars = append(p.CSI.sidecars, process)
		}
	}
	return nil
}

// csiPod is short, as the path of a socket must be.
func csiPod(technicalID string) string {
	return fmt.Sprintf("csi-%.4x", naming.Digest(technicalID))
}

func (p *ControlPlane) runCSIContainer(ctx context.Context, technicalID, name, container, program string) (*local.Process, error) {
	deployment := &appsv1.Deployment{}
	if err := local.Await(ctx, 2*time.Minute, func() error {
		return p.Seed.Get(ctx, client.ObjectKey{Namespace: technicalID, Name: name}, deployment)
	}); err != nil {
		return nil, err
	}
	return p.Seed.Run(ctx, local.Container{
		Name: technicalID + "-" + container, PodName: csiPod(technicalID), Namespace: technicalID,
		Pod: deployment.Spec.Template.Spec, ContainerName: container, Program: program,
	})
}

func (p *ControlPlane) stopCSI() {
	if p.CSI == nil {
		return
	}
	for _, process := range append(p.CSI.sidecars, p.CSI.Driver) {
		if process != nil {
			process.Stop()
		}
	}
	p.CSI = nil
}

// needsCSI reports whether real kubelets run the node plugin, without which their Nodes stay tainted.
func (o *operation) needsCSI() bool {
	return o.plane.kubelets != nil && shootpkg.HasStorage(local.ProviderConfig[v1alpha1.ControlPlaneConfig](o.shoot.Spec.Provider.ControlPlaneConfig))
}

// prepareNodePlugin has gardener-resource-manager give pods their token and the API server's name, as in a real shoot.
// It comes before the DaemonSet.
func (o *operation) prepareNodePlugin(ctx context.Context) error {
	certificate, err := os.ReadFile(filepath.Join(o.plane.Seed.certDir, "tls.crt"))
	hooks := &admissionregistrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "gardener-resource-manager-shoot"}}
	for name, path := range map[string]string{"token": projectedtokenmount.WebhookPath, "host": kubernetesservicehost.WebhookPath} {
		hooks.Webhooks = append(hooks.Webhooks, admissionregistrationv1.MutatingWebhook{
			Name: name + ".resources.gardener.cloud",
			ClientConfig: admissionregistrationv1.WebhookClientConfig{
				URL: new(fmt.Sprintf("https://localhost:%d%s", o.plane.kubelets.webhookPort, path)), CABundle: certificate,
			},
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Create},
				Rule:       admissionregistrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
			SideEffects: new(admissionregistrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		})
	}
	return errors.Join(err, o.plane.Shoot.CreateMissing(ctx, hooks), o.Gateway.OfferCSIImages(ctx))
}

// toAPIServerPort is a command for a guest whose pods look for the API server at the usual port.
func (a *kubeletAccess) toAPIServerPort() (string, error) {
	server, err := url.Parse(a.url)
	if err != nil {
		return "", err
	}
	return "iptables -t nat -A OUTPUT -p tcp --dport 443 -j DNAT --to-destination :" + server.Port(), nil
}
