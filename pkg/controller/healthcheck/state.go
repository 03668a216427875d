package healthcheck

import (
	"hash/maphash"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
)

// shootState changes when what a finder has seen may no longer hold, as far as the seed can tell.
type shootState struct {
	cluster int64
	// reconciled is the time with which gardenlet annotates the Worker at each reconcile.
	reconciled string
	machines   uint64
}

var hashSeed = maphash.MakeSeed()

func stateOf(worker *extensionsv1alpha1.Worker, cluster *extensionsv1alpha1.Cluster, machines []machinev1alpha1.Machine) shootState {
	state := shootState{cluster: cluster.Generation, reconciled: worker.Annotations[v1beta1constants.GardenerTimestamp]}
	for i := range machines { // a sum, as they come in any order
		state.machines += maphash.String(hashSeed, machines[i].Name+"/"+string(machines[i].Status.CurrentStatus.Phase))
	}
	return state
}
