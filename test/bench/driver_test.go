package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const machines = 500

// The driver and the bare client take turns, so that both meet the same load.
func BenchmarkCreation(b *testing.B) {
	const turn, rounds = 25, 3
	land, tenant := start(b)
	spec := fixture.Case{}.Zone(b).Spec
	machineDriver := machinedriver.New(providercluster.NewClients("driver"), fake.NewFakeClient())
	create := creator(b, machineDriver, tenant, spec)
	supervise(b, land, machineDriver, tenant, spec)

	config, err := clientcmd.RESTConfigFromKubeConfig(tenant.Kubeconfig)
	require.NoError(b, err)
	config.QPS, config.UserAgent = -1, "bare"
	bare, err := client.New(config, client.Options{Scheme: providercluster.Scheme})
	require.NoError(b, err)
	var objects [rounds * machines][2]client.Object
	for i := range objects {
		machine := desiredmachine.Machine{Class: spec, Namespace: tenant.Namespace, Name: fmt.Sprint("bare-", i)}
		secret, err := machine.BootSecret(userData, nil)
		require.NoError(b, err)
		objects[i] = [2]client.Object{secret, machine.VM()}
	}
	write := func(i int) error {
		return errors.Join(bare.Create(b.Context(), objects[i][0]), bare.Create(b.Context(), objects[i][1]))
	}

	var bareSeconds, ratios []float64
	for round := range rounds {
		var driverTime, bareTime time.Duration
		for from := round * machines; from < (round+1)*machines; from += turn {
			driverTime += timed(b, from, from+turn, create)
			bareTime += timed(b, from, from+turn, write)
		}
		bareSeconds, ratios = append(bareSeconds, bareTime.Seconds()), append(ratios, driverTime.Seconds()/bareTime.Seconds())
	}
	all := requests(b, land, tenant)
	byDriver := slices.DeleteFunc(slices.Clone(all), func(r kubevirtcluster.Request) bool { return r.Program == "bare" })
	b.ReportMetric(median(bareSeconds), "bare-s")
	b.ReportMetric(median(ratios), "driver/bare")
	b.ReportMetric(float64(len(byDriver))/float64(len(objects)), "requests/machine")
	b.ReportMetric(float64(len(all)-len(byDriver))/float64(len(objects)), "bare-requests/machine")
}

func BenchmarkStaticAddresses(b *testing.B) {
	const size, last = 241, 5
	land, tenant := start(b)
	spec := fixture.Case{Networks: fixture.StaticNodeNetwork}.Zone(b).Spec
	fresh := func() func(int) error {
		return creator(b, machinedriver.New(providercluster.NewClients("driver"), fake.NewFakeClient()), tenant, spec)
	}
	timed(b, 0, size-last, fresh())
	before := len(requests(b, land, tenant))
	// The worst case: each of the last addresses is claimed by a driver that has just started.
	for i := size - last; i < size; i++ {
		require.NoError(b, fresh()(i))
	}
	b.ReportMetric(float64(before)/(size-last), "requests/machine")
	b.ReportMetric(float64(len(requests(b, land, tenant))-before)/last, "requests/machine-nearly-full")
}

// Here the driver is the real process, under the real machine-controller-manager.
func BenchmarkDriverMemory(b *testing.B) {
	land, tenant := start(b)
	shoot := createShoot(b, land, fixture.Case{Pool: fmt.Sprintf("maximum: %d, machine: {type: small}", machines)})
	plane := land.Gardenlet.ControlPlane(shoot)
	b.ReportMetric(residentMiB(b, plane.DriverAddress), "MiB-1-machine")
	b.ReportMetric(strippedMiB(b, land, "machine-controller-manager-provider-kubevirt"), "MiB-stripped")

	_, err := land.Seed.Kubectl(b.Context(), nil, "scale", "machinedeployments",
		"--all", "-n", shoot.Status.TechnicalID, fmt.Sprint("--replicas=", machines))
	require.NoError(b, err)
	var peak float64
	require.NoError(b,
		wait.PollUntilContextTimeout(b.Context(), 3*time.Second, 20*time.Minute, false, func(ctx context.Context) (bool, error) {
			peak = max(peak, residentMiB(b, plane.DriverAddress))
			vms := &metav1.PartialObjectMetadataList{}
			vms.SetGroupVersionKind(kubevirtv1.VirtualMachineGroupVersionKind)
			err := land.Provider.List(ctx, vms, client.InNamespace(tenant.Namespace))
			return len(vms.Items) >= machines, err
		}))
	b.ReportMetric(peak, "MiB-500-machines")
}

// strippedMiB returns the size of a program as it is in its image.
func strippedMiB(b *testing.B, land *landscape.Landscape, program string) float64 {
	path := filepath.Join(b.TempDir(), program)
	_, err := land.Go(b.Context(), "build", "-ldflags=-s -w", "-o", path, "./cmd/"+program)
	require.NoError(b, err)
	info, err := os.Stat(path)
	require.NoError(b, err)
	return float64(info.Size()) / (1 << 20)
}

// The driver is the real process here too. Each machine has a static address, and a guest that is slow to stop.
func BenchmarkDeletion(b *testing.B) {
	const count, shutdown = 20, 30 * time.Second
	land, tenant := start(b)
	shoot := createShoot(b, land, fixture.Case{
		Networks: fixture.StaticNodeNetwork, Pool: fmt.Sprintf("minimum: %[1]d, maximum: %[1]d, machine: {type: small}", count),
	})
	kubectl := func(cluster *local.Cluster, args ...string) string {
		output, err := cluster.Kubectl(b.Context(), nil, args...)
		require.NoError(b, err)
		return output
	}
	instances := strings.Fields(kubectl(land.Provider.Cluster, "get", "vmi", "-n", tenant.Namespace, "-o", "name"))
	patchAll := func(patch string) {
		kubectl(land.Provider.Cluster,
			append([]string{"patch", "-n", tenant.Namespace, "--type=json", "-p", patch}, instances...)...)
	}
	patchAll(`[{"op": "add", "path": "/metadata/finalizers/0", "value": "example.com/slow"}]`)

	before := len(requests(b, land, tenant))
	kubectl(land.Seed.Cluster, "scale", "machinedeployments", "--all", "-n", shoot.Status.TechnicalID, "--replicas=0")
	time.Sleep(shutdown)
	patchAll(`[{"op": "remove", "path": "/metadata/finalizers/0"}]`)
	kubectl(land.Seed.Cluster, "wait", "machines", "--all", "-n", shoot.Status.TechnicalID, "--for=delete", "--timeout=5m")
	made := map[string]int{}
	var total float64
	for _, request := range requests(b, land, tenant)[before:] {
		if strings.HasPrefix(request.Program, "machine-") {
			made[request.Verb+" "+request.Resource]++
			total++
		}
	}
	b.Log(made)
	b.ReportMetric(total/count, "requests/machine")
}

func createShoot(b *testing.B, land *landscape.Landscape, c fixture.Case) *gardencorev1beta1.Shoot {
	shoot := c.Shoot(b)
	require.NoError(b, local.Await(b.Context(), time.Minute, func() error { return land.Garden.Create(b.Context(), shoot) }))
	require.NoError(b, land.AwaitShoot(b.Context(), shoot, func(gardencorev1beta1.LastOperation) error { return nil }))
	return shoot
}

var userData = bytes.Repeat([]byte("# user data\n"), 1000)

func classOf(b *testing.B, spec *v1alpha1.MachineProviderSpec) *machinev1alpha1.MachineClass {
	raw, err := json.Marshal(spec)
	require.NoError(b, err)
	return &machinev1alpha1.MachineClass{
		ObjectMeta: metav1.ObjectMeta{Namespace: spec.Owner.TechnicalID, Name: "class"},
		Provider:   naming.Type, ProviderSpec: runtime.RawExtension{Raw: raw},
	}
}

// supervise runs the driver's controllers and their cache, as its program does, and returns once they watch.
func supervise(
	b *testing.B, land *landscape.Landscape, machineDriver *machinedriver.Driver, tenant kubevirtcluster.Tenant,
	spec *v1alpha1.MachineProviderSpec,
) {
	namespace := spec.Owner.TechnicalID
	require.NoError(b,
		land.Seed.CreateMissing(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, classOf(b, spec)))
	require.NoError(b, land.Seed.SetCredentials(b.Context(), namespace, tenant.SecretData()))
	go func() {
		assert.NoError(b, machineDriver.Supervise(b.Context(), land.Seed.Config, machinedriver.SupervisorOptions{Namespace: namespace, Now: time.Now}))
	}()
	require.Eventually(b, func() bool { return len(requests(b, land, tenant)) > 0 }, time.Minute, time.Second)
}

// creator makes the calls that machine-controller-manager makes for a new Machine.
func creator(
	b *testing.B, machineDriver *machinedriver.Driver, tenant kubevirtcluster.Tenant, spec *v1alpha1.MachineProviderSpec,
) func(int) error {
	class := classOf(b, spec)
	secret := &corev1.Secret{
		Data: map[string][]byte{naming.KubeconfigKey: tenant.Kubeconfig, naming.ClassUserDataKey: userData},
	}
	return func(i int) error {
		machine := &machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("vm-", i)}}
		if _, err := machineDriver.GetMachineStatus(b.Context(),
			&mcmdriver.GetMachineStatusRequest{Machine: machine, MachineClass: class, Secret: secret}); err == nil {
			return fmt.Errorf("%s exists already", machine.Name)
		}
		_, err := machineDriver.CreateMachine(b.Context(),
			&mcmdriver.CreateMachineRequest{Machine: machine, MachineClass: class, Secret: secret})
		return err
	}
}
