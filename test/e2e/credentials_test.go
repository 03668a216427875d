package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

func TestCredentialsRotate(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "rotation")
	s.reconcile(fixture.Case{})
	s.awaitNodes(1)
	instance := s.instances()[0]
	setKubeconfig := func(kubeconfig []byte) error {
		secret := get[corev1.Secret](t, land.Garden, project, s.name)
		secret.Data[naming.KubeconfigKey] = kubeconfig
		return land.Garden.Update(t.Context(), secret)
	}

	t.Log("a new service account voids the old token")
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "gardener"}}
	require.NoError(t,
		errors.Join(land.Provider.Delete(t.Context(), account.DeepCopy()), land.Provider.Create(t.Context(), account)))
	s.awaitCondition(gardencorev1beta1.ErrorInfraUnauthenticated, "renew the shoot's credentials")
	s.scale("main-z1", 2)
	s.awaitFailedCreation("Unauthenticated", "renew the shoot's credentials")
	time.Sleep(earlyRetries)

	t.Log("with a new token, the machine that has failed meanwhile is created")
	rotated, err := land.Provider.NewCredentials(t.Context(), s.name)
	require.NoError(t, err)
	require.NoError(t, setKubeconfig(rotated.Kubeconfig))
	s.apply(fixture.Case{Pool: "minimum: 2"})
	s.awaitRetry(2)
	s.await()
	require.Equal(t, instance.UID, get[kubevirtv1.VirtualMachineInstance](t, land.Provider, s.name, instance.Name).UID)

	t.Log("another namespace is refused by admission and, past that, in the seed")
	elsewhere, err := land.Provider.AddTenant(t.Context(), "elsewhere")
	require.NoError(t, err)
	require.ErrorContains(t, setKubeconfig(elsewhere.Kubeconfig), "cannot change from rotation to elsewhere")
	require.NoError(t, land.Seed.SetCredentials(t.Context(), s.technicalID(), elsewhere.SecretData()))
	require.NoError(t, land.Seed.Infrastructure(s.shoot, true).Deploy(t.Context()))
	eventually(t, func(t require.TestingT) {
		failure := get[extensionsv1alpha1.Infrastructure](t, land.Seed, s.technicalID(), s.name).Status.LastError
		require.NotNil(t, failure)
		require.Contains(t, failure.Description, "its VMs are in namespace rotation")
	})
	strays, err := land.Provider.Inventory(t.Context(), elsewhere.Namespace, nil)
	require.NoError(t, err)
	require.Empty(t, strays)
	s.delete()
}

func TestWorkloadIdentity(t *testing.T) {
	t.Parallel()
	tenant, err := land.Provider.AddTenantWithRoleAlone(t.Context(), "identity")
	require.NoError(t, err)
	s := &testShoot{T: t, name: "identity", tenant: tenant}
	// Tokens last an hour at least, so a proxy plays the expiry. The real API server verifies the ones that it passes.
	proxy, err := faults.Start(land.Provider.Config)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	rerouted, err := proxy.Reroute(tenant.Kubeconfig)
	require.NoError(t, err)
	target, err := clientcmd.RESTConfigFromKubeConfig(rerouted)
	require.NoError(t, err)

	identity := &securityv1alpha1.WorkloadIdentity{ObjectMeta: metav1.ObjectMeta{Namespace: project, Name: s.name}}
	identity.Spec.Audiences, identity.Spec.TargetSystem.Type = []string{landscape.Audience}, naming.Type
	require.ErrorContains(t, land.Garden.Create(t.Context(), identity.DeepCopy()), "spec.targetSystem.providerConfig.server")
	identity.Spec.TargetSystem.ProviderConfig = fixture.Config(t, "WorkloadIdentityConfig",
		fmt.Sprintf("server: %q, caBundle: %q, namespace: identity", target.Host, target.CAData))
	require.NoError(t, land.Garden.Create(t.Context(), identity))
	binding, _ := landscape.Bindings(project, s.name)
	binding.CredentialsRef.APIVersion, binding.CredentialsRef.Kind = securityv1alpha1.SchemeGroupVersion.String(),
		"WorkloadIdentity"
	eventually(t, func(t require.TestingT) { require.NoError(t, land.Garden.Create(s.Context(), binding)) })
	patch(t, land.Provider, get[rbacv1.RoleBinding](t, land.Provider, s.name, "gardener"),
		fmt.Sprintf("subjects: [{kind: User, name: %q}]", identity.Status.Sub))

	s.reconcile(fixture.Case{})
	s.awaitNodes(1)
	token := func() string {
		return string(get[corev1.Secret](t, land.Seed, s.technicalID(), v1beta1constants.SecretNameCloudProvider).Data["token"])
	}
	deployments := map[string]int64{}
	for _, name := range []string{"cloud-controller-manager", "csi-driver-controller"} {
		eventually(t, func(t require.TestingT) {
			deployments[name] = get[appsv1.Deployment](t, land.Seed, s.technicalID(), name).Generation
		})
	}

	expired := token()
	require.NoError(t, land.Gardenlet.RenewCredentials(t.Context(), s.shoot))
	require.NotEqual(t, expired, token())
	proxy.Set(func(request *http.Request) faults.Fault {
		if strings.HasSuffix(request.Header.Get("Authorization"), expired) {
			return faults.Unreachable
		}
		return faults.None
	})
	s.scale("main-z1", 2)
	s.awaitNodes(2)
	s.reconcile(fixture.Case{})

	t.Log("the cloud controller and the CSI driver find the present token in a file, without a restart")
	for name, generation := range deployments {
		deployment := get[appsv1.Deployment](t, land.Seed, s.technicalID(), name)
		require.Equal(t, generation, deployment.Generation)
		files := containerFiles(t, deployment, deployment.Spec.Template.Spec.Containers[0])
		kubeconfig, err := clientcmd.Load([]byte(files["/etc/kubevirt/kubeconfig"]))
		require.NoError(t, err)
		require.Equal(t, token(), files[kubeconfig.AuthInfos["provider"].TokenFile])
	}
	s.delete()
}

func TestAShootWithAnOutdatedRoleKeepsItsNodes(t *testing.T) {
	s := newShoot(t, "outdated")
	require.NoError(t, land.Provider.UseRoleOfV020(t.Context(), s.name))
	c := fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "hostMaintenance: Migrate"}
	s.reconcile(c)
	s.awaitNodes(1)
	vms := s.vms()
	s.awaitCondition(gardencorev1beta1.ErrorRetryableConfigurationProblem, "have the operator apply `gardener-kubevirt tenant sync`")

	_, err := land.Provider.Kubectl(t.Context(), []byte(commandLine(t, fixture.YAML(t, c.Profile(t)), "tenant", s.name, "-f", "-")), "apply", "--validate=false", "-f", "-")
	require.NoError(t, err)
	eventually(t, func(t require.TestingT) {
		conditions := get[extensionsv1alpha1.Worker](t, s.plane().Seed, s.technicalID(), s.name).Status.Conditions
		require.Equal(t, gardencorev1beta1.ConditionTrue, conditions[0].Status, conditions)
	})
	require.Equal(t, vms, s.vms())
	s.delete()
}
