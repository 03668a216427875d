package vm_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/yaml"

	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// scene is one of testdata/statuses.yaml. Several objects of one kind are the steps of one object.
type scene struct {
	Scene, Verdict string
	Objects        []json.RawMessage
}

func TestRecordedScenesGetTheirVerdicts(t *testing.T) {
	data, err := os.ReadFile("testdata/statuses.yaml")
	require.NoError(t, err)
	var scenes []scene
	require.NoError(t, yaml.Unmarshal(data, &scenes))
	require.Len(t, scenes, 12)

	for _, s := range scenes {
		t.Run(s.Scene, func(t *testing.T) {
			var vm *kubevirtv1.VirtualMachine
			var steps []*cdiv1beta1.DataVolume
			for _, object := range s.Objects {
				if bytes.Contains(object, []byte(`"kind":"VirtualMachine"`)) {
					require.NoError(t, json.Unmarshal(object, &vm))
				} else {
					steps = append(steps, &cdiv1beta1.DataVolume{})
					require.NoError(t, json.Unmarshal(object, steps[len(steps)-1]))
				}
			}
			if _, reason, told := strings.Cut(s.Scene, "its DataVolume says "); told { // the record has it only in words
				steps = append(steps, fixture.Patch(t, &cdiv1beta1.DataVolume{},
					`status: {conditions: [{type: Bound, status: "False", reason: `+reason+"}]}"))
			}
			if len(steps) == 0 {
				steps = append(steps, &cdiv1beta1.DataVolume{})
			}

			var timer vmstatus.Timer
			var lasting *vmstatus.Stall
			now := time.Unix(0, 0)
			for i, step := range steps {
				stalls := vmstatus.VolumeStalls(step)
				if vm != nil {
					stalls = vmstatus.Stalls(vm, stalls)
				}
				require.Nil(t, timer.Observe(stalls, now), "no verdict at first sight")
				duration := time.Minute
				if i == len(steps)-1 {
					duration = 3 * time.Minute
				}
				for end := now.Add(duration); now.Before(end); now = now.Add(5 * time.Second) {
					lasting = cmp.Or(lasting, timer.Observe(stalls, now))
				}
			}
			require.Equal(t, s.Verdict == "fault", lasting != nil, "%+v", lasting)
		})
	}
}

func TestAPendingClaimIsGivenTime(t *testing.T) {
	stalls := vmstatus.Stalls(fixture.Patch(t, &kubevirtv1.VirtualMachine{},
		`status: {created: true, conditions: [{type: Synchronized, status: "False", message: PVC pending}]}`), nil)
	require.Len(t, stalls, 1)
	require.Equal(t, 5*time.Minute, stalls[0].Patience)
}

func TestAStallOutlastsAShortBreak(t *testing.T) {
	stalls, at := []vmstatus.Stall{{Kind: "a", Patience: vmstatus.Brief}}, func(second int64) time.Time {
		return time.Unix(second, 0)
	}
	var timer vmstatus.Timer
	require.Nil(t, timer.Observe(stalls, at(0)))
	require.Nil(t, timer.Observe(nil, at(10)))
	require.False(t, timer.IsClear())
	require.NotNil(t, timer.Observe(stalls, at(25)))
	require.Nil(t, timer.Observe(nil, at(60)))
	require.True(t, timer.IsClear())
	require.Nil(t, timer.Observe(stalls, at(65)))
}

func TestLostHost(t *testing.T) {
	deleted := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	instance := fixture.Patch(t, &kubevirtv1.VirtualMachineInstance{}, `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"},
		spec: {terminationGracePeriodSeconds: 600}, status: {nodeName: rack-7}`)
	require.NoError(t, vmstatus.LostHost(instance, deleted.Add(11*time.Minute)))
	require.ErrorContains(t, vmstatus.LostHost(instance, deleted.Add(12*time.Minute)), "its host rack-7 seems to be dead")
	instance.Status.Phase = kubevirtv1.Succeeded
	require.ErrorContains(t, vmstatus.LostHost(instance, deleted.Add(12*time.Minute)), "its pod on host rack-7 does not go")
}
