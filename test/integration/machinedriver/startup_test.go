package machinedriver_test

import (
	"fmt"
	"sync/atomic"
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
	before, after := machine("vm"), machine("vm")
	r.addMachine("vm")
	require.NoError(t, r.seed.Get(t.Context(), client.ObjectKeyFromObject(before), before))
	r.awaitRunning("vm")

	t.Log("a second VM is over the quota; once that is reported, the controller has looked at both")
	require.NoError(t, cluster.Create(t.Context(), fixture.Patch(t, &corev1.ResourceQuota{},
		fmt.Sprintf(`metadata: {namespace: %s, name: full}, spec: {hard: {pods: "0"}}`, r.tenant.Namespace))))
	r.eventually(func(t require.TestingT) {
		quota := &corev1.ResourceQuota{}
		require.NoError(t, cluster.Get(r.Context(), r.key("full"), quota))
		require.NotEmpty(t, quota.Status.Hard)
	})
	r.addMachine("stalled")
	r.eventually(func(t require.TestingT) { require.NotEmpty(t, r.operation("stalled").Description) })
	require.NoError(t, r.seed.Get(t.Context(), client.ObjectKeyFromObject(after), after))
	require.Equal(t, before.ResourceVersion, after.ResourceVersion, "nothing was reported and taken back either")
}

// hurriedClock gains on the real one with each look, by less than the break after which a stall counts as a new one.
func hurriedClock() func() time.Time {
	var looks atomic.Int64
	return func() time.Time { return time.Now().Add(time.Duration(looks.Add(1)) * 15 * time.Second) }
}

func TestAVMThatHasNeverRunHoldsUpNoDrain(t *testing.T) {
	r := superviseAt(t, fixture.Case{Networks: "sharedNetworks: [{name: absent, namespace: infra}]"}, hurriedClock())
	r.addMachine("vm")
	pod := r.launcher("vm")
	r.evict()
	r.awaitStall("vm", codes.Unavailable, "missing network")
	r.eventually(func(t require.TestingT) {
		require.True(t, apierrors.IsNotFound(cluster.Get(r.Context(), client.ObjectKeyFromObject(pod), pod)))
	})
}

func TestALateNodeSaysHowFarItHasGot(t *testing.T) {
	t.Parallel()
	for reason, networks := range map[string]string{
		"but no Node":                     "",
		"has no address and no Node":      fixture.NodeNetwork,
		"was given a static address, but": fixture.StaticNodeNetwork,
	} {
		t.Run(reason, func(t *testing.T) {
			r := superviseAt(t, fixture.Case{Networks: networks}, func() time.Time { return time.Now().Add(time.Hour) })
			defer cluster.WithoutAgents(r.tenant.Namespace)()
			r.addMachine("vm")
			r.eventually(func(t require.TestingT) { require.Contains(t, r.operation("vm").Description, reason) })
			require.Equal(t, machinev1alpha1.MachineStateProcessing, r.operation("vm").State, "a failure would abort the Worker")
		})
	}
}
