package simulated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

// helpers returns what CDI needs while it fills a claim. Data goes into a prime claim first; an import is converted in a
// scratch claim; and only a clone on block storage needs no pod.
func helpers(volume *cdiv1beta1.DataVolume, claim *corev1.PersistentVolumeClaim) (claims []client.Object, pod *corev1.Pod) {
	from := volume.Spec.Source
	if from == nil || from.Snapshot != nil { // the storage fills it, from the claim's data source
		return nil, nil
	}
	named := func(format string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: claim.Namespace, Name: fmt.Sprintf(format, claim.UID)}
	}
	spec := *claim.Spec.DeepCopy()
	spec.VolumeName = ""
	claims = []client.Object{&corev1.PersistentVolumeClaim{ObjectMeta: named("prime-%s"), Spec: spec}}
	if from.HTTP != nil || from.Registry != nil {
		claims = append(claims, &corev1.PersistentVolumeClaim{ObjectMeta: named("prime-%s-scratch"), Spec: spec})
	}
	if from.PVC != nil && !isFilesystem(claim) {
		return claims, nil
	}
	resources := corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("60M"),
		},
		Limits: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("750m"), corev1.ResourceMemory: resource.MustParse("600M"),
		},
	}
	return claims, &corev1.Pod{
		ObjectMeta: named("importer-prime-%s"),
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "copy", Image: "cdi", Resources: resources}}},
	}
}

func (s *Simulator) removeHelpers(
	ctx context.Context, volume *cdiv1beta1.DataVolume, claim *corev1.PersistentVolumeClaim,
) (err error) {
	objects, pod := helpers(volume, claim)
	if pod != nil {
		objects = append(objects, pod)
	}
	for _, object := range objects {
		err = errors.Join(err, client.IgnoreNotFound(s.client.Delete(ctx, object)))
	}
	return err
}

// transfer reports whether the volume's content is there. A clone waits for its source, silently and for ever if need be.
func (s *Simulator) transfer(
	ctx context.Context, volume *cdiv1beta1.DataVolume, claim *corev1.PersistentVolumeClaim,
) (bool, error) {
	waitFor := func(kind cdiv1beta1.DataVolumeConditionType, reason, message string) (bool, error) {
		_, err := stall(volume, kind, reason, message)
		return false, err
	}
	ensure := func(object client.Object) error {
		if s.find(ctx, object.GetNamespace(), object.GetName(), object) {
			return nil
		}
		return client.IgnoreAlreadyExists(s.createOwned(ctx, volume, object))
	}
	from := ptr.Deref(volume.Spec.Source, cdiv1beta1.DataVolumeSource{})
	volume.Status.Phase = cdiv1beta1.ImportInProgress
	if from.PVC != nil {
		original := &cdiv1beta1.DataVolume{}
		volume.Status.Phase = cdiv1beta1.CloneScheduled
		if !s.find(ctx, from.PVC.Namespace, from.PVC.Name, original) || original.Status.Phase != cdiv1beta1.Succeeded {
			return false, nil
		}
		if requestedSize(volume).Cmp(*requestedSize(original)) < 0 {
			return waitFor(cdiv1beta1.DataVolumeRunning, reasonImportError,
				"target resources requests storage size is smaller than the source")
		}
		volume.Status.Phase = cdiv1beta1.CloneInProgress
	}

	claims, pod := helpers(volume, claim)
	for _, helper := range claims {
		if err := ensure(helper); apierrors.IsForbidden(err) {
			return waitFor(cdiv1beta1.DataVolumeBound, "Pending", err.Error())
		} else if err != nil {
			return false, err
		}
	}
	if pod != nil {
		if err := ensure(pod); apierrors.IsForbidden(err) {
			return waitFor(cdiv1beta1.DataVolumeRunning, reasonExceededQuota, "Error starting pod '"+pod.Name+"'")
		} else if err != nil {
			return false, err
		}
		if reason, message := s.copierState(ctx, volume, pod); reason != "" {
			return waitFor(cdiv1beta1.DataVolumeRunning, reason, message)
		}
	}
	_, held := s.heldVolumes.Load(volume.Namespace)
	return !held, nil
}

// copierState returns why the pod that fills a volume is not running, or nothing. Healthy ones pass through the first two.
func (s *Simulator) copierState(ctx context.Context, volume *cdiv1beta1.DataVolume, pod *corev1.Pod) (reason, message string) {
	from := volume.Spec.Source
	web := ptr.Deref(from.HTTP, cdiv1beta1.DataVolumeSourceHTTP{})
	login := cmp.Or(web.SecretRef, ptr.Deref(ptr.Deref(from.Registry, cdiv1beta1.DataVolumeSourceRegistry{}).SecretRef, ""))
	switch {
	case pod.Spec.NodeName == "":
		return "Unschedulable", "Importer pod cannot be scheduled"
	case pod.Status.Phase != corev1.PodRunning:
		return "Scratch space required", "scratch space required and none found"
	case login != "" && !s.find(ctx, volume.Namespace, login, &corev1.Secret{}):
		return "CreateContainerConfigError", fmt.Sprintf("secret %q not found", login)
	case s.crashes(volume.Namespace, Copiers):
		volume.Status.RestartCount = int32(time.Since(pod.CreationTimestamp.Time) / (10 * time.Second))
		return "CrashLoopBackOff", "back-off restarting failed container"
	case strings.Contains(web.URL, MissingImage):
		return reasonImportError,
			"Unable to connect to http data source: expected status code 200, got 404. Status: 404 Not Found"
	case from.HTTP != nil && s.Hypervisor != nil:
		if _, err := guests.VariantOf(web.URL); err != nil {
			return reasonImportError, err.Error()
		}
	}
	return "", ""
}
