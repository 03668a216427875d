package admission

import (
	"context"
	"reflect"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/controllerutils"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// shootMutator applies this provider's defaults, and has every reconcile of a Shoot include its Infrastructure.
type shootMutator struct {
	garden
}

func (m shootMutator) Mutate(ctx context.Context, object, oldObject client.Object) error {
	shoot := object.(*gardencorev1beta1.Shoot)
	old, _ := oldObject.(*gardencorev1beta1.Shoot)
	if !hasOurNodes(shoot) || shoot.DeletionTimestamp != nil {
		return nil
	}
	// gardenlet skips the Infrastructure without this task, and nothing sets it when the profile's networks change.
	// It is put back when gardenlet removes it, because a periodic reconcile passes no admission beforehand.
	if shoot.Annotations == nil {
		shoot.Annotations = map[string]string{}
	}
	controllerutils.AddTasks(shoot.Annotations, v1beta1constants.ShootTaskDeployInfrastructure)

	if keepsSpec(shoot, old) {
		return nil
	}
	profile, err := m.profileOf(ctx, shoot)
	if err == nil {
		shootpkg.DefaultShoot(shoot, old, profile)
	}
	return err
}

// hasOurNodes is false for a Shoot that Gardener has labelled as ours for its seed's sake.
func hasOurNodes(shoot *gardencorev1beta1.Shoot) bool {
	return shoot.Spec.Provider.Type == naming.Type && !v1beta1helper.IsWorkerless(shoot)
}

// keepsSpec compares with reflect, as a semantic comparison would compute with quantities that nothing has bounded.
func keepsSpec(shoot, old *gardencorev1beta1.Shoot) bool {
	return old != nil && reflect.DeepEqual(shoot.Spec, old.Spec)
}
