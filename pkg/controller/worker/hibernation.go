package worker

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// stopWait is how long one reconcile waits for the VMs that MCM has left, before it says which remain.
const stopWait = time.Minute

// removeRemainingMachines takes over from the driver, which sleeps with the shoot. A VM on a dead host outlasts its Machine,
// and keeps its addresses until the host is fenced. The hibernation fails until then, as only that shows on the Shoot.
func (d *delegate) removeRemainingMachines(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(providercluster.WithReason(ctx, "the shoot hibernates"), stopWait)
	defer cancel()
	names, err := d.scope.MachineNames(ctx)
	for _, name := range sets.List(names) {
		if removeErr := d.scope.RemoveMachine(ctx, name); err == nil {
			err = removeErr
		}
	}
	if errorclass.Of(err) == errorclass.HostLost { // that class has the code of a deletion
		return errorclass.Errorf(errorclass.Transient, "the hibernation waits: %w", err)
	}
	return err
}
