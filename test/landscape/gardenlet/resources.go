package gardenlet

import (
	"context"
	"time"

	"github.com/Masterminds/semver/v3"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/component"
	"github.com/gardener/gardener/pkg/component/extensions/controlplane"
	"github.com/gardener/gardener/pkg/component/extensions/infrastructure"
	"github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig"
	"github.com/gardener/gardener/pkg/component/extensions/worker"
	"github.com/gardener/gardener/pkg/controllerutils"
	"github.com/gardener/gardener/pkg/extensions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// The components' own waits go unused, as await does the waiting.
const unusedWait = time.Second

func (o *operation) prepareSeed(ctx context.Context) (err error) {
	if o.profile, err = gardenerutils.GetCloudProfile(ctx, o.Garden, o.shoot); err != nil {
		return err
	}
	if o.Prepare != nil && o.shoot.DeletionTimestamp == nil {
		if err := o.Prepare(ctx, o.shoot, o.profile); err != nil {
			return err
		}
	}
	if err := o.plane.Seed.AddShoot(ctx, o.shoot, o.profile); err != nil || v1beta1helper.IsWorkerless(o.shoot) {
		return err
	}
	return o.syncCredentials(ctx)
}

// AddShoot creates or updates a shoot's namespace and Cluster resource.
func (s *Seed) AddShoot(ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile) error {
	if err := s.CreateMissing(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: shoot.Status.TechnicalID, Labels: map[string]string{
			v1beta1constants.GardenRole:         v1beta1constants.GardenRoleShoot,
			v1beta1constants.LabelShootProvider: shoot.Spec.Provider.Type,
			v1beta1constants.LabelSeedProvider:  s.Object.Spec.Provider.Type,
		}}}); err != nil {
		return err
	}
	return extensions.SyncClusterResourceToSeed(ctx, s, shoot.Status.TechnicalID, shoot, profile, s.Object)
}

// deploy has a component write its extension resource, and waits until the extension has reconciled it.
func (o *operation) deploy(ctx context.Context, deployer component.DeployMigrateWaiter, object extensionsv1alpha1.Object) error {
	// Statuses count in seconds: within the same one, the last operation's success would pass for this one's.
	if o.plane.Seed.Get(ctx, o.resourceKey(), object) == nil && object.GetExtensionStatus().GetLastOperation() != nil {
		time.Sleep(time.Until(object.GetExtensionStatus().GetLastOperation().LastUpdateTime.Add(time.Second)))
	}
	deploy := deployer.Deploy
	if o.state != nil {
		deploy = func(ctx context.Context) error { return deployer.Restore(ctx, o.state) }
	}
	if err := deploy(ctx); err != nil {
		return err
	}
	return o.await(ctx, object, func(object extensionsv1alpha1.Object) bool {
		return object != nil && health.CheckExtensionObject(object) == nil
	})
}

func (o *operation) remove(object extensionsv1alpha1.Object) func(context.Context) error {
	return func(ctx context.Context) error {
		object.SetNamespace(o.namespace())
		object.SetName(o.shoot.Name)
		if err := extensions.DeleteExtensionObject(ctx, o.plane.Seed, object); err != nil {
			return err
		}
		return o.await(ctx, object, func(object extensionsv1alpha1.Object) bool { return object == nil })
	}
}

// Infrastructure returns the component that writes a shoot's Infrastructure. Only if it is requested, or has failed,
// is the extension asked to reconcile it.
func (s *Seed) Infrastructure(shoot *gardencorev1beta1.Shoot, isRequested bool) infrastructure.Interface {
	return infrastructure.New(logr.Discard(), s, &infrastructure.Values{
		Namespace: shoot.Status.TechnicalID, Name: shoot.Name, Type: shoot.Spec.Provider.Type, Region: shoot.Spec.Region,
		ProviderConfig: shoot.Spec.Provider.InfrastructureConfig, AnnotateOperation: isRequested,
	}, unusedWait, unusedWait, unusedWait)
}

func (o *operation) deployInfrastructure(ctx context.Context) error {
	const task = v1beta1constants.ShootTaskDeployInfrastructure
	infra, isRequested := &extensionsv1alpha1.Infrastructure{}, controllerutils.HasTask(o.shoot.Annotations, task) || o.state != nil
	if err := o.deploy(ctx, o.plane.Seed.Infrastructure(o.shoot, isRequested), infra); err != nil {
		return err
	}
	o.infrastructureStatus = infra.Status.ProviderStatus

	current := &gardencorev1beta1.Shoot{}
	if err := o.Garden.Get(ctx, client.ObjectKeyFromObject(o.shoot), current); err != nil || current.Generation != o.shoot.Generation {
		return err
	}
	patch := client.MergeFrom(current.DeepCopy())
	controllerutils.RemoveTasks(current.Annotations, task)
	return o.Garden.Patch(ctx, current, patch)
}

// ControlPlane returns the component that writes a shoot's ControlPlane.
func (s *Seed) ControlPlane(shoot *gardencorev1beta1.Shoot, infrastructureStatus *runtime.RawExtension) controlplane.Interface {
	return controlplane.New(logr.Discard(), s, &controlplane.Values{
		Namespace: shoot.Status.TechnicalID, Name: shoot.Name, Type: shoot.Spec.Provider.Type, Region: shoot.Spec.Region,
		ProviderConfig: shoot.Spec.Provider.ControlPlaneConfig, InfrastructureProviderStatus: infrastructureStatus,
	}, unusedWait, unusedWait, unusedWait)
}

func (o *operation) deployControlPlane(ctx context.Context) error {
	o.startCloudController()
	startsCSI := o.needsCSI() && o.plane.CSI == nil && !o.staysAsleep()
	if startsCSI {
		if err := o.prepareNodePlugin(ctx); err != nil {
			return err
		}
	}
	if err := o.deploy(ctx, o.plane.Seed.ControlPlane(o.shoot, o.infrastructureStatus), &extensionsv1alpha1.ControlPlane{}); err != nil || !startsCSI {
		return err
	}
	return o.plane.StartCSI(ctx, o.namespace())
}

// Worker returns the component that writes a shoot's Worker. It also stores the user data, which all pools share.
func (s *Seed) Worker(
	ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile,
	infrastructureStatus *runtime.RawExtension, userData []byte,
) (worker.Interface, error) {
	return s.worker(ctx, shoot, profile, infrastructureStatus, func(string) []byte { return userData })
}

func (s *Seed) worker(
	ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile,
	infrastructureStatus *runtime.RawExtension, userData func(pool string) []byte,
) (worker.Interface, error) {
	version, err := semver.NewVersion(shoot.Spec.Kubernetes.Version)
	if err != nil {
		return nil, err
	}
	nodeLocalDNS := v1beta1helper.IsNodeLocalDNSEnabled(shoot.Spec.SystemComponents)
	configs := map[string]*operatingsystemconfig.OperatingSystemConfigs{}
	for _, pool := range shoot.Spec.Provider.Workers {
		poolVersion, err := v1beta1helper.CalculateEffectiveKubernetesVersion(version, pool.Kubernetes)
		if err != nil {
			return nil, err
		}
		kubelet := v1beta1helper.CalculateEffectiveKubeletConfiguration(shoot.Spec.Kubernetes.Kubelet, pool.Kubernetes)
		key := operatingsystemconfig.Key(poolVersion, nil, &pool, nodeLocalDNS, kubelet, shoot.Spec.Kubernetes.KubeProxy)
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Status.TechnicalID, Name: "user-data-" + pool.Name},
		}
		if _, err := controllerutil.CreateOrPatch(ctx, s, secret, func() error {
			secret.Data = map[string][]byte{extensionsv1alpha1.OperatingSystemConfigSecretDataKey: userData(pool.Name)}
			return nil
		}); err != nil {
			return nil, err
		}
		configs[pool.Name] = &operatingsystemconfig.OperatingSystemConfigs{
			Init: operatingsystemconfig.Data{GardenerNodeAgentSecretName: key, SecretName: &secret.Name},
		}
	}
	return worker.New(logr.Discard(), s, &worker.Values{
		Namespace: shoot.Status.TechnicalID, Name: shoot.Name, Type: shoot.Spec.Provider.Type, Region: shoot.Spec.Region,
		Workers: shoot.Spec.Provider.Workers, KubernetesVersion: version, KubeletConfig: shoot.Spec.Kubernetes.Kubelet,
		MachineTypes: profile.Spec.MachineTypes, NodeLocalDNSEnabled: nodeLocalDNS,
		InfrastructureProviderStatus: infrastructureStatus, WorkerPoolNameToOperatingSystemConfigsMap: configs,
	}, unusedWait, unusedWait, unusedWait), nil
}

func (o *operation) deployWorker(ctx context.Context) error {
	userData := func(string) []byte { return simulated.UserData(o.plane.Shoot.Config.Host) }
	if o.plane.kubelets != nil {
		scripts, err := o.deployOperatingSystem(ctx)
		if err != nil {
			return err
		}
		userData = func(pool string) []byte { return scripts[pool] }
	}
	deployer, err := o.plane.Seed.worker(ctx, o.shoot, o.profile, o.infrastructureStatus, userData)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return o.runMachineController(ctx) })
	group.Go(func() error { return o.deploy(ctx, deployer, &extensionsv1alpha1.Worker{}) })
	return group.Wait()
}
