package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// The VMs, instances and pods are stored as KubeVirt would leave them, in an API server where nothing acts on them.
func BenchmarkFleet(b *testing.B) {
	const vms, hosts, shoots = 5000, 250, 200
	ctx := b.Context()
	runner, err := local.NewRunner(context.Background())
	require.NoError(b, err)
	b.Cleanup(runner.Close)
	require.NoError(b, runner.BuildPrograms(ctx))
	cluster, err := kubevirtcluster.StartAPIServer(ctx, runner)
	require.NoError(b, err)
	timed(b, 0, hosts, func(i int) error {
		return cluster.Create(ctx, kubevirtcluster.Host(fmt.Sprint("host-", i), "north", "north-a"))
	})
	require.NoError(b, cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fixture.Namespace}}))
	class := fixture.Case{Pool: "dataVolumes: [{name: data, type: fast, size: 10Gi}]"}.Zone(b).Spec
	timed(b, 0, vms, func(i int) error {
		own := class.DeepCopy()
		own.Owner = v1alpha1.Owner{TechnicalID: fmt.Sprint("shoot--dev--s", i%shoots), ShootUID: fmt.Sprint("uid-", i%shoots)}
		vm := desiredmachine.Machine{
			Class: own, Namespace: fixture.Namespace, Name: fmt.Sprint(own.Owner.TechnicalID, "-main-z1-", i),
		}.VM()
		host := fmt.Sprint("host-", i%hosts)
		instance := &kubevirtv1.VirtualMachineInstance{ObjectMeta: *vm.ObjectMeta.DeepCopy(), Spec: vm.Spec.Template.Spec}
		instance.Status = fixture.Patch(b, instance.Status, fmt.Sprintf(`phase: Running, nodeName: %s,
			conditions: [{type: Ready, status: "True"}, {type: LiveMigratable, status: "False", message: its network is bridged}],
			interfaces: [{name: default, ipAddresses: [10.244.%d.%d]}]`, host, i/250, 1+i%250))
		instance.Labels[kubevirtv1.NodeNameLabel] = host
		pod := &corev1.Pod{ObjectMeta: *vm.ObjectMeta.DeepCopy(),
			Spec: corev1.PodSpec{NodeName: host, Containers: []corev1.Container{{
				Name: "compute", Image: "virt-launcher",
				Resources: corev1.ResourceRequirements{Requests: instance.Spec.Domain.Resources.Requests},
			}}}}
		err := errors.Join(cluster.Create(ctx, vm), cluster.Create(ctx, instance), cluster.Create(ctx, pod))
		vm.Status = kubevirtv1.VirtualMachineStatus{
			Created: true, Ready: true, PrintableStatus: kubevirtv1.VirtualMachineStatusRunning,
		}
		return errors.Join(err, cluster.Status().Update(ctx, vm))
	})

	b.ReportMetric(0, "ns/op")
	for _, c := range []struct {
		args  []string
		nodes int
	}{{[]string{"machines", "-A"}, vms}, {[]string{"drain-plan", "host-1", "host-2"}, 2 * vms / hosts}} {
		command := exec.CommandContext(ctx, runner.Program("gardener-kubevirt"),
			append(c.args, "--kubeconfig", cluster.Kubeconfig)...)
		var output bytes.Buffer
		command.Stdout, command.Stderr = &output, os.Stderr
		began := time.Now()
		require.NoError(b, command.Start())
		peak := peakMiB(b, command.Process.Pid)
		require.NoError(b, command.Wait())
		require.Equal(b, 1+c.nodes, bytes.Count(output.Bytes(), []byte("\n")))
		b.ReportMetric(time.Since(began).Seconds(), c.args[0]+"-s")
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), c.args[0]+"-cpu-s")
		b.ReportMetric(peak, c.args[0]+"-MiB")
	}
}

// peakMiB follows a child until it ends. Its rusage would include this process's peak, from before the exec.
func peakMiB(b *testing.B, pid int) (peak float64) {
	process, err := procfs.NewProc(pid)
	require.NoError(b, err)
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, err := process.NewStatus()
		require.NoError(b, err)
		if status.VmHWM == 0 {
			return peak
		}
		peak = float64(status.VmHWM) / (1 << 20)
	}
}
