package webhook

import (
	"testing"

	"github.com/coreos/go-systemd/v22/unit"
	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	gardencontext "github.com/gardener/gardener/extensions/pkg/webhook/context"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	configv1alpha1 "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/config/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func deploymentWith(t *testing.T, container string) *appsv1.Deployment {
	return fixture.Patch(t, &appsv1.Deployment{}, "spec: {template: {spec: {containers: [{"+container+"}]}}}")
}

// A webhook sees its own result again at the next update, so each test runs it twice.
func TestControlPlaneFlags(t *testing.T) {
	ensurer := &shootEnsurer{}
	manager := deploymentWith(t, "name: kube-controller-manager, command: [run, --cloud-provider=other]")
	autoscaler := deploymentWith(t, "name: cluster-autoscaler, command: [run, --balancing-ignore-label=theirs]")
	for range 2 {
		require.NoError(t, ensurer.EnsureKubeControllerManagerDeployment(t.Context(), nil, manager, nil))
		require.NoError(t, ensurer.EnsureClusterAutoscalerDeployment(t.Context(), nil, autoscaler, nil))
	}
	require.Equal(t, []string{"run", "--cloud-provider=external"}, manager.Spec.Template.Spec.Containers[0].Command)
	require.Equal(t, []string{
		"run", "--balancing-ignore-label=theirs", "--balancing-ignore-label=kubevirt.provider.extensions.gardener.cloud/host",
	}, autoscaler.Spec.Template.Spec.Containers[0].Command)
}

func TestTheDriverRunsBesideMCM(t *testing.T) {
	garden := gardencontext.NewInternalGardenContext(&extensionscontroller.Cluster{Shoot: fixture.Case{}.Shoot(t)})
	deployment := deploymentWith(t, "name: machine-controller-manager")
	for _, image := range []string{"example.com/driver:v1", "example.com/driver:v2"} {
		ensurer := &shootEnsurer{driverImage: image}
		require.NoError(t, ensurer.EnsureMachineControllerManagerDeployment(t.Context(), garden, deployment, nil))
		containers := deployment.Spec.Template.Spec.Containers
		require.Len(t, containers, 2)
		require.Equal(t, image, containers[1].Image)
		require.Equal(t, []corev1.EnvVar{{Name: "GOGC", Value: "50"}}, containers[1].Env)
	}
}

func TestTheKubeletIsNamedAfterItsMachine(t *testing.T) {
	options := []*unit.UnitOption{unit.NewUnitOption("Service", "ExecStart", "/opt/bin/kubelet --v=2")}
	for range 2 {
		var err error
		options, err = (&shootEnsurer{}).EnsureKubeletServiceUnitOptions(t.Context(), nil, nil, options, nil)
		require.NoError(t, err)
	}
	require.Len(t, options, 2)
	require.Equal(t, []string{"/opt/bin/kubelet", "--v=2", "--cloud-provider=external"},
		extensionswebhook.DeserializeCommandLine(options[0].Value))
	require.Equal(t, "ExecStartPre", options[1].Name)
	require.Contains(t, options[1].Value, `hostnamectl set-hostname "$$(cat /var/lib/gardener-node-agent/machine-name)"`)
}

func TestTheKubeletsVolumeIsFoundByItsSerial(t *testing.T) {
	const forKubelet = fixture.DataVolume + ", kubeletDataVolumeName: data"
	for _, c := range []struct{ pool, config, serial string }{
		{fixture.DataVolume, "", ""},
		{forKubelet, "", "data"},
		{forKubelet, "devices: {disks: [{name: data, serial: own}]}", "own"},
		{forKubelet, "devices: {disks: [{name: data, lun: {}}]}", ""},
	} {
		shoot := fixture.Case{Pool: c.pool, Worker: c.config}.Shoot(t)
		serial, err := kubeletVolumeSerial(shoot, shoot.Spec.Provider.Workers[0].Name)
		require.NoError(t, err)
		assert.Equal(t, c.serial, serial, c)
	}
}

func TestOnlyANewMainEtcdGetsTheSeedsStorage(t *testing.T) {
	ensurer := &seedEnsurer{storage: configv1alpha1.ETCDStorage{ClassName: new("fast")}}
	classOf := func(name string, old *druidv1alpha1.Etcd) string {
		etcd := fixture.Patch(t, &druidv1alpha1.Etcd{}, "metadata: {name: "+name+"}, spec: {storageClass: default}")
		require.NoError(t, ensurer.EnsureETCD(t.Context(), nil, etcd, old))
		return *etcd.Spec.StorageClass
	}
	require.Equal(t, "fast", classOf("etcd-main", nil))
	require.Equal(t, "default", classOf("etcd-events", nil))
	require.Equal(t, "slow", classOf("etcd-main", fixture.Patch(t, &druidv1alpha1.Etcd{}, "spec: {storageClass: slow}")))
}
