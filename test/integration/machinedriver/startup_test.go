package machinedriver_test

import (
	"fmt"
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

func (r supervised) setQuota(hard string) {
	quota := fixture.Patch(r, &corev1.ResourceQuota{},
		fmt.Sprintf("metadata: {namespace: %s, name: quota}, spec: {hard: {%s}}", r.tenant.Namespace, hard))
	require.NoError(r, cluster.Create(r.Context(), quota))
	r.eventually(func(t require.TestingT) {
		require.NoError(t, cluster.Get(r.Context(), client.ObjectKeyFromObject(quota), quota))
		require.NotEmpty(t, quota.Status.Used)
	})
}

func TestEveryStallIsReported(t *testing.T) {
	t.Parallel()
	crash := func(kind simulated.PodKind) func(supervised) {
		return func(r supervised) { cluster.Crash(r.tenant.Namespace, kind) }
	}
	quota := func(hard string) func(supervised) { return func(r supervised) { r.setQuota(hard) } }
	for reason, c := range map[string]struct {
		fixture.Case
		prepare func(supervised)
		code    codes.Code
	}{
		"keeps failing":             {prepare: crash(simulated.Launchers), code: codes.Unavailable},
		"read the log of CDI's pod": {prepare: crash(simulated.Copiers), code: codes.Unavailable},
		"Error starting pod":        {prepare: quota(`pods: "0"`), code: codes.ResourceExhausted},
		// There is room for neither of an import's two extra claims, so it stalls even if the quota's count lags by one.
		"prime-": {prepare: quota("requests.storage: 60Gi"), code: codes.ResourceExhausted},
		"check the volume type's class": {
			Case: fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: absent}]"}, code: codes.Unavailable,
		},
		`secret "login" not found`: {Case: fixture.Case{
			ProfileConfig: `machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://example.com/a", secretName: login}]}]`,
		}, code: codes.Unavailable},
	} {
		t.Run(reason, func(t *testing.T) {
			r := supervise(t, c.Case)
			if c.prepare != nil {
				c.prepare(r)
			}
			r.addMachine("vm")
			r.awaitStall("vm", c.code, reason)
			for range 12 {
				time.Sleep(time.Second)
				require.Equal(t, machinev1alpha1.MachineStateFailed, r.operation("vm").State, "the reason was taken back")
			}
		})
	}
}

func TestAHealthyStartIsNeverReported(t *testing.T) {
	r := supervise(t, fixture.Case{Worker: "bootloader: {efi: {persistent: true}}", Pool: "volume: {type: fast}"})
	r.setQuota("limits.memory: 1Ti")
	r.addMachine("vm")
	r.awaitRunning("vm")
	require.Empty(t, r.operation("vm").Description)
	resources := r.launcher().Spec.Containers[0].Resources
	require.Equal(t, 2*resources.Requests.Memory().Value(), resources.Limits.Memory().Value())
}

func TestAVMThatHasNeverRunHoldsUpNoDrain(t *testing.T) {
	r := supervise(t, fixture.Case{Networks: "sharedNetworks: [{name: absent, namespace: infra}]"})
	r.addMachine("vm")
	pod := r.launcher()
	r.evict()
	r.awaitStall("vm", codes.Unavailable, "missing network")
	r.eventually(func(t require.TestingT) {
		require.True(t, apierrors.IsNotFound(cluster.Get(r.Context(), client.ObjectKeyFromObject(pod), pod)))
	})
}
