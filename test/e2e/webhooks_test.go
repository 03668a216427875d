package e2e

import (
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	gardenerimages "github.com/gardener/gardener/imagevector"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig"
	"github.com/gardener/gardener/pkg/component/nodemanagement/machinecontrollermanager"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	fakesecretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager/fake"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestSeedWebhooks(t *testing.T) {
	t.Parallel()
	const namespace = "shoot--dev--webhooks"
	shoot, profile := fixture.Case{
		Pool:   "dataVolumes: [{name: data, size: 1Gi}], kubeletDataVolumeName: data",
		Worker: "devices: {disks: [{name: data, serial: a-serial-that-virtio-cuts}]}",
	}.Stored(t)
	shoot.Status.TechnicalID = namespace
	require.NoError(t, land.Seed.AddShoot(t.Context(), shoot, &gardencorev1beta1.CloudProfile{Spec: *profile.Spec}))
	for _, name := range []string{
		v1beta1constants.SecretNameGenericTokenKubeconfig,
		v1beta1constants.SecretNameCACluster, v1beta1constants.SecretNameCAKubelet,
	} {
		require.NoError(t,
			land.Seed.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}))
	}
	secrets := fakesecretsmanager.New(land.Seed, namespace)
	// An update passes the webhook again; it would raise the generation if that changed anything.
	requireIdempotent := func(t *testing.T, object client.Object) {
		generation := object.GetGeneration()
		patch(t, land.Seed, object, "metadata: {labels: {touched: again}}")
		require.Equal(t, generation, object.GetGeneration())
	}

	t.Run("machine-controller-manager", func(t *testing.T) {
		require.NoError(t, machinecontrollermanager.New(land.Seed, namespace, secrets,
			machinecontrollermanager.Values{Image: "mcm"}).Deploy(t.Context()))
		deployment := get[appsv1.Deployment](t, land.Seed, namespace, "machine-controller-manager")
		require.Len(t, deployment.Spec.Template.Spec.Containers, 2)
		sidecar := deployment.Spec.Template.Spec.Containers[1]
		require.Equal(t, "registry.example.com/machine-controller-manager-provider-kubevirt:unpublished", sidecar.Image)
		requireIdempotent(t, deployment)

		autoscaler := get[vpav1.VerticalPodAutoscaler](t, land.Seed, namespace, machinecontrollermanager.VPAName)
		require.Equal(t, 1, count(autoscaler.Spec.ResourcePolicy.ContainerPolicies, func(p vpav1.ContainerResourcePolicy) bool {
			return p.ContainerName == sidecar.Name
		}))
		requireIdempotent(t, autoscaler)
	})

	t.Run("kube-controller-manager", func(t *testing.T) {
		const name = v1beta1constants.DeploymentNameKubeControllerManager
		mutated := map[string]string{v1beta1constants.LabelExtensionProviderMutatedByControlplaneWebhook: "true"}
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: mutated}}
		deployment.Spec.Selector, deployment.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: mutated}, mutated
		deployment.Spec.Template.Spec.Containers = []corev1.Container{
			{Name: name, Image: name, Command: []string{"/usr/local/bin/" + name, "--v=2"}},
		}
		require.NoError(t, land.Seed.Create(t.Context(), deployment))
		require.Equal(t, []string{"--v=2", "--cloud-provider=external"}, deployment.Spec.Template.Spec.Containers[0].Command[1:])
		requireIdempotent(t, deployment)
	})

	t.Run("operating system", func(t *testing.T) {
		values := &operatingsystemconfig.Values{
			Namespace: namespace, KubernetesVersion: semver.MustParse("1.34.3"), Workers: shoot.Spec.Provider.Workers,
		}
		values.APIServerURL, values.ClusterDomain, values.ClusterDNSAddresses = "https://api.example.com",
			"cluster.local", []string{"100.64.0.10"}
		values.Workers[0].Machine.Architecture = new("amd64")
		values.Images = map[string]*imagevectorutils.Image{}
		for _, name := range []string{
			gardenerimages.ContainerImageNameGardenerNodeAgent, gardenerimages.ContainerImageNamePauseContainer,
		} {
			values.Images[name] = &imagevectorutils.Image{Repository: new("images.example.com/" + name), Tag: new("v1")}
		}
		require.NoError(t, operatingsystemconfig.New(logr.Discard(), land.Seed, secrets,
			values, time.Second, time.Second, time.Second).Deploy(t.Context()))

		configs := list[extensionsv1alpha1.OperatingSystemConfigList](t, land.Seed, client.InNamespace(namespace)).Items
		require.Len(t, configs, 2)
		const setHostname = `ExecStartPre=/bin/sh -c 'hostnamectl set-hostname "$$(cat /var/lib/gardener-node-agent/machine-name)"'`
		for _, config := range configs {
			if config.Spec.Purpose == extensionsv1alpha1.OperatingSystemConfigPurposeProvision {
				dropIns := extensionswebhook.UnitWithName(config.Spec.Units, "gardener-node-init.service").DropIns
				require.Contains(t, dropIns[0].Content, setHostname)
				require.Contains(t, dropIns[1].Content, "kubevirt-kubelet-volume.sh a-serial-that-virtio\n")
				require.NotNil(t, extensionswebhook.FileWithPath(config.Spec.Files, "/var/lib/gardener-node-agent/machine-name"))
			} else {
				kubelet := *extensionswebhook.UnitWithName(config.Spec.Units, "kubelet.service").Content
				require.Contains(t, kubelet, "--cloud-provider=external")
				require.Contains(t, kubelet, setHostname)
				require.NotContains(t, kubelet, "--node-ip", "the Node's address must be free to follow the VM's")
			}
			requireIdempotent(t, &config)
		}
	})

	t.Run("etcd", func(t *testing.T) {
		for name, expected := range map[string]string{
			v1beta1constants.ETCDMain: "fast 30Gi", v1beta1constants.ETCDEvents: " 10Gi",
		} {
			etcd := &druidv1alpha1.Etcd{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
			etcd.Spec.Labels, etcd.Spec.Replicas, etcd.Spec.StorageCapacity = map[string]string{"role": name},
				1, new(resource.MustParse("10Gi"))
			require.NoError(t, land.Seed.Create(t.Context(), etcd))
			require.Equal(t, expected, ptr.Deref(etcd.Spec.StorageClass, "")+" "+etcd.Spec.StorageCapacity.String())
			requireIdempotent(t, etcd)
		}
	})
}
