package gardenlet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/component/nodemanagement/machinecontrollermanager"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	fakesecretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager/fake"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// ControlPlane is what runs for one shoot.
type ControlPlane struct {
	Seed *Seed
	// Shoot is the shoot's own API server.
	Shoot *local.Cluster
	// Driver is our machine driver, and DriverAddress where it serves metrics and profiles.
	Driver        *local.Process
	DriverAddress string
	// CloudController runs our cloud controller manager.
	CloudController *CloudController
	// CSI is nil unless the CSI controller runs.
	CSI *CSIController

	// mutex is held for the length of an operation.
	mutex sync.Mutex
	// kubelets is nil with simulated guests.
	kubelets        *kubeletAccess
	apiServer       *envtest.APIServer
	isAsleep        bool
	resourceManager *local.Process
	machineManager  *local.Process
}

func (o *operation) startAPIServer(ctx context.Context) error {
	if o.plane.Shoot == nil {
		if err := o.startCluster(); err != nil {
			return err
		}
	}
	if o.plane.isAsleep {
		if err := o.plane.apiServer.Start(); err != nil {
			return err
		}
		o.plane.isAsleep = false
	}
	if o.plane.resourceManager != nil {
		return nil
	}

	admin, err := os.ReadFile(o.plane.Shoot.Kubeconfig)
	if err != nil {
		return err
	}
	generic, err := o.plane.Shoot.KubeconfigFor(&clientcmdapi.AuthInfo{TokenFile: gardenerutils.PathShootToken}, "")
	if err != nil {
		return err
	}
	for name, kubeconfig := range map[string][]byte{
		v1beta1constants.SecretNameGardener: admin, v1beta1constants.SecretNameGenericTokenKubeconfig: generic,
	} {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace(), Name: name},
			Data:       map[string][]byte{"kubeconfig": kubeconfig},
		}
		if err := o.plane.Seed.CreateMissing(ctx, secret); err != nil {
			return err
		}
	}
	o.plane.resourceManager, err = o.plane.Seed.startResourceManager(o.namespace(), o.plane)
	return err
}

func (o *operation) startCluster() error {
	environment, err := o.Runner.Environment(o.namespace(), gardenerkubernetes.ShootScheme)
	if err != nil {
		return err
	}
	if services := ptr.Deref(o.shoot.Spec.Networking, gardencorev1beta1.Networking{}).Services; services != nil &&
		netutils.IsIPv6CIDRString(*services) { // that makes its Services IPv6 ones
		environment.ControlPlane.APIServer.Configure().Set("service-cluster-ip-range", *services)
	}
	if o.Gateway != nil {
		if err := o.checkRealGuests(); err != nil {
			return err
		}
		if o.plane.kubelets, err = o.admitKubelets(environment.ControlPlane.APIServer); err != nil {
			return err
		}
	}
	o.plane.apiServer = environment.ControlPlane.APIServer
	if o.plane.Shoot, err = o.Runner.StartCluster(o.namespace(), environment, gardenerkubernetes.ShootScheme); err != nil {
		return err
	}
	if o.plane.kubelets != nil {
		return o.serveKubelets()
	}
	if o.SimulateKubelets != nil {
		o.SimulateKubelets(o.shoot, o.plane.Shoot)
	} else {
		o.Guests.AddShoot(o.plane.Shoot.Config.Host, o.plane.Shoot)
	}
	return nil
}

// hibernate stops all but etcd. The cloud controller follows its Deployment.
func (p *ControlPlane) hibernate() {
	p.StopMachineController()
	p.stopCSI()
	p.stopResourceManager()
	if !p.isAsleep {
		p.isAsleep = true
		_ = p.apiServer.Stop() // it is killed if it takes its time
	}
}

func (p *ControlPlane) stopResourceManager() {
	if p.resourceManager != nil {
		p.resourceManager.Stop()
		p.resourceManager = nil
	}
}

func (p *ControlPlane) stopCluster() {
	if p.kubelets != nil {
		for _, process := range p.kubelets.processes {
			process.Stop()
		}
	}
	if p.Shoot != nil {
		p.Shoot.Stop()
	}
}

// startMachineController deploys MCM as gardenlet does.
func (o *operation) startMachineController(ctx context.Context) error {
	seed, values := o.plane.Seed, machinecontrollermanager.Values{
		Image: v1beta1constants.DeploymentNameMachineControllerManager, Replicas: 1,
	}
	// Without the Machines, it would take all VMs for orphans. The Worker scales it up once they are back.
	if o.state != nil || o.staysAsleep() {
		values.Replicas = 0
	}
	if err := machinecontrollermanager.New(seed, o.namespace(),
		fakesecretsmanager.New(seed, o.namespace()), values).Deploy(ctx); err != nil || values.Replicas == 0 {
		return err
	}
	return o.runMachineController(ctx)
}

// runMachineController runs the containers of MCM's Deployment, as soon as that has a replica.
func (o *operation) runMachineController(ctx context.Context) error {
	const name = v1beta1constants.DeploymentNameMachineControllerManager
	if o.plane.Driver != nil || o.staysAsleep() {
		return nil
	}
	seed, deployment := o.plane.Seed, &appsv1.Deployment{}
	if err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		err := seed.Get(ctx, client.ObjectKey{Namespace: o.namespace(), Name: name}, deployment)
		return ptr.Deref(deployment.Spec.Replicas, 0) > 0, err
	}); err != nil {
		return err
	}
	pod := deployment.Spec.Template.Spec

	run := func(container string, port int) (*local.Process, error) {
		return seed.Run(ctx, local.Container{
			Name: o.namespace() + "-" + container, Namespace: o.namespace(),
			Pod: pod, ContainerName: container, Program: container,
			KubeconfigFlag: "--control-kubeconfig", MoreArgs: []string{"--address=127.0.0.1", fmt.Sprintf("--port=%d", port)},
		})
	}
	var err error
	if o.plane.machineManager == nil {
		if o.plane.machineManager, err = run(name, o.Runner.FreePort()); err != nil {
			return err
		}
	}
	port := o.Runner.FreePort()
	o.plane.DriverAddress = local.Loopback(port)
	o.plane.Driver, err = run(name+"-"+naming.ExtensionName, port)
	return err
}

// StopMachineController stops MCM and the driver until the next reconcile.
func (p *ControlPlane) StopMachineController() {
	for _, process := range []*local.Process{p.Driver, p.machineManager} {
		if process != nil {
			process.Stop()
		}
	}
	p.Driver, p.machineManager = nil, nil
}

// leaveSeed stops what runs for the shoot, and empties its namespace as far as a later shoot of that name needs it.
func (o *operation) leaveSeed(ctx context.Context) error {
	o.plane.StopMachineController()
	o.plane.stopCloudController()
	o.plane.stopCSI()
	o.plane.stopResourceManager()
	// The seed has no namespace controller.
	seed := o.plane.Seed
	for _, list := range []client.ObjectList{
		&machinev1alpha1.MachineDeploymentList{}, &machinev1alpha1.MachineSetList{},
		&machinev1alpha1.MachineList{}, &machinev1alpha1.MachineClassList{},
		&extensionsv1alpha1.OperatingSystemConfigList{}, &resourcesv1alpha1.ManagedResourceList{},
		&corev1.SecretList{}, &coordinationv1.LeaseList{},
	} {
		if err := seed.List(ctx, list, client.InNamespace(o.namespace())); err != nil {
			return err
		}
		if err := meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(client.Object)
			noFinalizers := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))
			return errors.Join(client.IgnoreNotFound(seed.Delete(ctx, object)),
				client.IgnoreNotFound(seed.Patch(ctx, object, noFinalizers)))
		}); err != nil {
			return err
		}
	}
	return client.IgnoreNotFound(seed.Delete(ctx,
		&extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: o.namespace()}}))
}
