package bench

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/component"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

const shootsPerTeam = 20

// crowd fills a seed with shoots that only the extension works for, as a control plane for each would not fit on one machine.
// It writes what machine-controller-manager and gardener-resource-manager would. The provider cluster's API server stands in for
// each shoot's, over a connection of that shoot's own.
type crowd struct {
	*testing.B
	land    *landscape.Landscape
	profile *gardencorev1beta1.CloudProfile
	// seen spares the seed the polling.
	seen   cache.Cache
	shoots []*gardencorev1beta1.Shoot
}

var crowdCase = fixture.Case{Pool: "minimum: 3, maximum: 3", Worker: "disablePreAllocatedDataVolumes: true"}

func newCrowd(b *testing.B, period time.Duration) *crowd {
	land, _ := startCheckingEvery(b, period)
	land.Seed.ResourceManager.Stop()
	seen, err := cache.New(land.Seed.Config, cache.Options{Scheme: gardenerkubernetes.SeedScheme})
	require.NoError(b, err)
	go func() { assert.NoError(b, seen.Start(b.Context())) }()
	seen.WaitForCacheSync(b.Context())
	return &crowd{B: b, land: land, profile: crowdCase.Profile(b), seen: seen}
}

// addTeams returns enough teams for that many more shoots. They reach the provider cluster through the proxy, if there is one.
func (c *crowd) addTeams(shoots int, proxy *faults.Proxy) []kubevirtcluster.Tenant {
	teams := make([]kubevirtcluster.Tenant, (shoots+shootsPerTeam-1)/shootsPerTeam)
	timed(c.B, 0, len(teams), func(i int) (err error) {
		if teams[i], err = c.land.Provider.AddTenantWithRoleAlone(c.Context(), fmt.Sprint("team-", len(c.shoots)+i)); err == nil && proxy != nil {
			teams[i].Kubeconfig, err = proxy.Reroute(teams[i].Kubeconfig)
		}
		return err
	})
	return teams
}

// grow creates more shoots, and returns once they are reconciled.
func (c *crowd) grow(more int, teams []kubevirtcluster.Tenant) {
	first := len(c.shoots)
	for i := first; i < first+more; i++ {
		shoot, _ := crowdCase.Stored(c)
		shoot.Status.TechnicalID, shoot.Status.UID = fmt.Sprint("shoot--dev--s", i), types.UID(fmt.Sprint("uid-", i))
		c.shoots = append(c.shoots, shoot)
	}
	timedAtOnce(c.B, 50, 0, more, func(i int) error {
		shoot := c.shoots[first+i]
		return errors.Join(c.land.Seed.AddShoot(c.Context(), shoot, c.profile), c.addControlPlane(shoot.Status.TechnicalID),
			c.land.Seed.SetCredentials(c.Context(), shoot.Status.TechnicalID, teams[i/shootsPerTeam].SecretData()), c.reconcile(shoot))
	})
}

func (c *crowd) addControlPlane(namespace string) error {
	access, err := clientcmd.LoadFromFile(c.land.Provider.Kubeconfig)
	if err != nil {
		return err
	}
	for _, cluster := range access.Clusters { // client-go shares a connection among equal authorities
		cluster.CertificateAuthorityData = append(cluster.CertificateAuthorityData, "# "+namespace+"\n"...)
	}
	kubeconfig, err := clientcmd.Write(*access)
	if err != nil {
		return err
	}
	controller := fixture.Patch(c, &appsv1.Deployment{}, fmt.Sprintf(`metadata: {namespace: %s, name: %s}, spec: {selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}`, namespace, desiredcontrolplane.CloudControllerName))
	err = c.land.Seed.CreateMissing(c.Context(), controller, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1beta1constants.SecretNameGardenerInternal},
		Data:       map[string][]byte{"kubeconfig": kubeconfig},
	})
	return errors.Join(err, c.land.Seed.Status().Patch(c.Context(), controller, available))
}

var available = client.RawPatch(types.MergePatchType, []byte(`{"status": {"observedGeneration": 1, "replicas": 3, "updatedReplicas": 3,
	"readyReplicas": 3, "availableReplicas": 3, "conditions": [{"type": "Available", "status": "True"}]}}`))

func (c *crowd) await(check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(c.Context(), 20*time.Millisecond, 5*time.Minute, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	return errors.Join(err, last)
}

// awaitReconciled waits for the reconcile that has been asked for since a time.
func (c *crowd) awaitReconciled(shoot *gardencorev1beta1.Shoot, object extensionsv1alpha1.Object, since time.Time) error {
	return c.await(func() error {
		if err := c.seen.Get(c.Context(), client.ObjectKey{Namespace: shoot.Status.TechnicalID, Name: shoot.Name}, object); err != nil {
			return err
		}
		if asked, _ := time.Parse(time.RFC3339Nano, object.GetAnnotations()[v1beta1constants.GardenerTimestamp]); asked.Before(since) {
			return errors.New("the cache is behind")
		}
		return health.CheckExtensionObject(object)
	})
}

// reconcile has the extension reconcile a shoot's Infrastructure, ControlPlane and Worker in turn.
func (c *crowd) reconcile(shoot *gardencorev1beta1.Shoot) error {
	seed, infrastructure, began := c.land.Seed, &extensionsv1alpha1.Infrastructure{}, time.Now()
	run := func(deployer component.Deployer, object extensionsv1alpha1.Object) error {
		if err := deployer.Deploy(c.Context()); err != nil {
			return err
		}
		if _, isWorker := object.(*extensionsv1alpha1.Worker); isWorker {
			if err := c.addMachines(shoot.Status.TechnicalID); err != nil {
				return err
			}
		}
		return c.awaitReconciled(shoot, object, began)
	}
	if err := run(seed.Infrastructure(shoot, true), infrastructure); err != nil {
		return err
	}
	worker, err := seed.Worker(c.Context(), shoot, c.profile, infrastructure.Status.ProviderStatus, userData)
	if err != nil {
		return err
	}
	return errors.Join(run(seed.ControlPlane(shoot, infrastructure.Status.ProviderStatus), &extensionsv1alpha1.ControlPlane{}),
		run(worker, &extensionsv1alpha1.Worker{}))
}

func (c *crowd) addMachines(namespace string) error {
	var deployments machinev1alpha1.MachineDeploymentList
	if err := c.await(func() error {
		err := c.seen.List(c.Context(), &deployments, client.InNamespace(namespace))
		if len(deployments.Items) == 0 {
			return errors.Join(err, errors.New("there is no MachineDeployment"))
		}
		return nil
	}); err != nil || deployments.Items[0].Status.Replicas > 0 {
		return err
	}
	deployment := &deployments.Items[0]
	objects := []client.Object{&machinev1alpha1.MachineSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: deployment.Name, OwnerReferences: []metav1.OwnerReference{
			*metav1.NewControllerRef(deployment, machinev1alpha1.SchemeGroupVersion.WithKind("MachineDeployment")),
		}},
		Spec: machinev1alpha1.MachineSetSpec{Template: deployment.Spec.Template},
	}}
	for i := range deployment.Spec.Replicas {
		objects = append(objects, &machinev1alpha1.Machine{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint(deployment.Name, "-", i), Labels: deployment.Spec.Template.Labels},
			Spec:       deployment.Spec.Template.Spec,
		})
	}
	return errors.Join(c.land.Seed.CreateMissing(c.Context(), objects...), c.land.Seed.Status().Patch(c.Context(), deployment, available))
}

// requireHealthy makes sure that the checks which have been measured went all the way.
func (c *crowd) requireHealthy() {
	for _, shoot := range c.shoots {
		for _, object := range []extensionsv1alpha1.Object{&extensionsv1alpha1.Worker{}, &extensionsv1alpha1.ControlPlane{}} {
			require.NoError(c, c.await(func() error {
				err := c.seen.Get(c.Context(), client.ObjectKey{Namespace: shoot.Status.TechnicalID, Name: shoot.Name}, object)
				if conditions := object.GetExtensionStatus().GetConditions(); len(conditions) == 0 || conditions[0].Status != gardencorev1beta1.ConditionTrue {
					return errors.Join(err, fmt.Errorf("the conditions are %v", conditions))
				}
				return nil
			}))
		}
	}
}
