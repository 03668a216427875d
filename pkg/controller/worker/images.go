package worker

import (
	"context"
	"errors"
	"time"

	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// importWait is how long one reconcile waits for downloads, before it reports their progress and is retried.
// gardenlet waits twice as long for a Worker.
const importWait = 5 * time.Minute

// importImages returns once all images are cached, so that a download does not eat the machines' creation time-out.
func importImages(ctx context.Context, scope *provider.Scope, images []*cdiv1beta1.DataVolume) error {
	ctx, cancel := context.WithTimeout(ctx, importWait)
	defer cancel()

	var unfinished *cdiv1beta1.DataVolume
	err := provider.Poll(ctx, func() (bool, error) {
		var waiting []*cdiv1beta1.DataVolume
		var failures []error
		for _, image := range images {
			live, err := provider.Ensure(ctx, scope, image.DeepCopy(), nil)
			if err != nil {
				return false, err
			}
			if live.Status.Phase != cdiv1beta1.Succeeded {
				waiting, unfinished = append(waiting, image), live
				failures = append(failures, kubevirt.VolumeFault(live))
			}
		}
		images = waiting
		return len(waiting) == 0, errors.Join(failures...)
	})
	if err != nil && ctx.Err() != nil && unfinished != nil {
		return kubevirt.Errorf(kubevirt.Transient, "the image in DataVolume %s is not imported yet (phase %q, progress %q); machines start once it is",
			client.ObjectKeyFromObject(unfinished), unfinished.Status.Phase, unfinished.Status.Progress)
	}
	return err
}
