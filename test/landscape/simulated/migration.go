package simulated

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrladmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// EndMigrationsIn makes a namespace's migrations fail, or stay running for ever, instead of succeeding.
func (s *Simulator) EndMigrationsIn(namespace string, phase kubevirtv1.VirtualMachineInstanceMigrationPhase) {
	s.migrationOutcomes.Store(namespace, phase)
}

func (s *Simulator) setMigratable(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) {
	var obstacle string
	for _, volume := range instance.Spec.Volumes {
		claim := &corev1.PersistentVolumeClaim{}
		if volume.DataVolume != nil && s.find(ctx, instance.Namespace, volume.DataVolume.Name, claim) &&
			!slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) {
			obstacle = fmt.Sprintf("PVC %s is not shared", claim.Name)
		}
	}
	if slices.ContainsFunc(instance.Spec.Networks, func(network kubevirtv1.Network) bool { return network.Pod != nil }) {
		obstacle = "the pod network is bridged"
	}
	if domain := instance.Spec.Domain; len(domain.Devices.GPUs)+len(domain.Devices.HostDevices) > 0 ||
		domain.LaunchSecurity != nil {
		obstacle = "it uses host devices or SEV"
	}
	status := corev1.ConditionTrue
	if obstacle != "" {
		status = corev1.ConditionFalse
	}
	addCondition(instance, kubevirtv1.VirtualMachineInstanceIsMigratable, status, "", obstacle)
}

// admitEviction marks an instance with the strategy External, and refuses to let its pod go.
func (s *Simulator) admitEviction(ctx context.Context, request ctrladmission.Request) ctrladmission.Response {
	pod, instance := &corev1.Pod{}, &kubevirtv1.VirtualMachineInstance{}
	if !s.find(ctx, request.Namespace, request.Name, pod) ||
		s.reader.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: pod.Annotations[kubevirtv1.DomainAnnotation]},
			instance) != nil ||
		ptr.Deref(instance.Spec.EvictionStrategy, "") != kubevirtv1.EvictionStrategyExternal ||
		instance.Status.NodeName != pod.Spec.NodeName {
		return ctrladmission.Allowed("")
	}
	before := instance.DeepCopy()
	if !ptr.Deref(request.DryRun, false) {
		instance.Status.EvacuationNodeName = pod.Spec.NodeName
	}
	return ctrladmission.Errored(http.StatusTooManyRequests,
		errors.Join(fmt.Errorf("eviction triggered evacuation of VMI %s", instance.Name), s.updateStatus(ctx, before, instance)))
}

func (s *Simulator) admitMigration(ctx context.Context, request ctrladmission.Request) ctrladmission.Response {
	migration, instance := &kubevirtv1.VirtualMachineInstanceMigration{}, &kubevirtv1.VirtualMachineInstance{}
	if json.Unmarshal(request.Object.Raw, migration) != nil ||
		!s.find(ctx, request.Namespace, migration.Spec.VMIName, instance) || !instance.IsMigratable() {
		return ctrladmission.Errored(http.StatusUnprocessableEntity, errors.New("cannot migrate VMI"))
	}
	return ctrladmission.Allowed("")
}

func (s *Simulator) reconcileMigration(
	ctx context.Context, migration *kubevirtv1.VirtualMachineInstanceMigration,
) (reconcile.Result, error) {
	instance, target := &kubevirtv1.VirtualMachineInstance{}, &corev1.Pod{}
	if migration.IsFinal() || !s.find(ctx, migration.Namespace, migration.Spec.VMIName, instance) ||
		instance.DeletionTimestamp != nil {
		return reconcile.Result{}, nil
	}
	before := migration.DeepCopy()
	outcome, decided := s.migrationOutcomes.Load(migration.Namespace)
	switch name := launcherName(instance, migration.UID); {
	case decided:
		migration.Status.Phase = outcome.(kubevirtv1.VirtualMachineInstanceMigrationPhase)
	case !s.find(ctx, migration.Namespace, name, target):
		return retry, client.IgnoreAlreadyExists(s.createLauncher(ctx, instance, name))
	case target.Status.Phase != corev1.PodRunning:
		migration.Status.Phase = kubevirtv1.MigrationScheduling
	default:
		// The guest keeps its addresses, whatever the target's CNI would say: KubeVirt does not check that either.
		previous := instance.DeepCopy()
		instance.Status.NodeName, instance.Status.EvacuationNodeName = target.Spec.NodeName, ""
		if err := s.updateStatus(ctx, previous, instance); err != nil {
			return reconcile.Result{}, err
		}
		if err := s.client.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(instance.Namespace),
			client.MatchingLabels{kubevirtv1.CreatedByLabel: string(instance.UID)},
			client.MatchingFieldsSelector{
				Selector: fields.OneTermNotEqualSelector(metav1.ObjectNameField, target.Name),
			}); err != nil {
			return reconcile.Result{}, err
		}
		migration.Status.Phase = kubevirtv1.MigrationSucceeded
	}
	return retry, s.updateStatus(ctx, before, migration)
}
