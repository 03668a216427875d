package probe

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// progress is what one look at a step has shown.
type progress struct {
	isDone bool
	// state says where it stands, for a time-out's message.
	state  string
	stalls []vmstatus.Stall
}

type stallError struct{ vmstatus.Stall }

func (e stallError) Error() string { return e.Err.Error() }

var errTimeout = errors.New("the step has not ended")

// await looks until a step is done, or a stall has lasted as long as the driver would wait before it tells a Machine.
func (t *trial) await(ctx context.Context, timeout time.Duration, look func() (progress, error)) error {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var timer vmstatus.Timer
	var state string
	err := providercluster.Poll(bounded, func() (bool, error) {
		seen, err := look()
		if err != nil && errorclass.Of(err) == errorclass.Transient {
			state = err.Error()
			return false, nil
		} else if state = seen.state; err != nil || seen.isDone {
			return true, err
		}
		if stall := timer.Observe(seen.stalls, time.Now()); stall != nil {
			return false, stallError{*stall}
		}
		return false, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w within %s: %s; read the events in the provider namespace, or raise --timeout", errTimeout, timeout, state)
	}
	return err
}

func (t *trial) awaitInstance(ctx context.Context, isDone func() bool) error {
	return t.await(ctx, t.StepTimeout, func() (progress, error) {
		seen, err := t.instanceProgress(ctx)
		seen.isDone = isDone()
		return seen, err
	})
}

func (t *trial) instanceProgress(ctx context.Context) (progress, error) {
	instance := &kubevirtv1.VirtualMachineInstance{}
	_, err := t.scope.Get(ctx, t.VM, instance)
	if t.instance = instance; err != nil {
		return progress{}, err
	}
	vm, err := t.vm(ctx)
	return progress{state: fmt.Sprintf("the VM is %q", vm.Status.PrintableStatus), stalls: vmstatus.Stalls(vm, nil)}, err
}

func (t *trial) vm(ctx context.Context) (*kubevirtv1.VirtualMachine, error) {
	vm := &kubevirtv1.VirtualMachine{}
	found, err := t.scope.Get(ctx, t.VM, vm)
	if err == nil && !found {
		err = errorclass.Errorf(errorclass.InvalidInput, "somebody has deleted VM %s; probe again", t.VM)
	}
	return vm, err
}

func (t *trial) volumes(ctx context.Context, names ...string) (seen progress, _ error) {
	var unfinished []string
	for _, name := range names {
		volume := &cdiv1beta1.DataVolume{}
		if _, err := t.scope.Get(ctx, name, volume); err != nil {
			return progress{}, err
		}
		if volume.Status.Phase != cdiv1beta1.Succeeded {
			unfinished = append(unfinished,
				fmt.Sprintf("DataVolume %s has the phase %q, and the progress %q", name, volume.Status.Phase, volume.Status.Progress))
			seen.stalls = append(seen.stalls, vmstatus.VolumeStalls(volume)...)
		}
	}
	seen.isDone, seen.state = len(unfinished) == 0, strings.Join(unfinished, ", ")
	return seen, nil
}
