package simulated

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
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
	var reason, obstacle string
	for _, volume := range instance.Spec.Volumes {
		claim := &corev1.PersistentVolumeClaim{}
		if volume.DataVolume != nil && s.find(ctx, instance.Namespace, volume.DataVolume.Name, claim) &&
			!slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) {
			reason, obstacle = kubevirtv1.VirtualMachineInstanceReasonDisksNotMigratable,
				fmt.Sprintf("PVC %s is not shared", claim.Name)
		}
	}
	for i, network := range instance.Spec.Networks { // KubeVirt looks at no other network
		_, allowed := instance.Annotations[kubevirtv1.AllowPodBridgeNetworkLiveMigrationAnnotation]
		if binding := instance.Spec.Domain.Devices.Interfaces[i].Binding; binding != nil {
			allowed = s.bindingPlugins(ctx)[binding.Name].Migration != nil
		}
		if network.Pod != nil && !allowed {
			reason, obstacle = kubevirtv1.VirtualMachineInstanceReasonInterfaceNotMigratable,
				"its binding to the pod network does not migrate"
		}
	}
	if devices := instance.Spec.Domain.Devices; len(devices.GPUs)+len(devices.HostDevices) > 0 {
		reason, obstacle = kubevirtv1.VirtualMachineInstanceReasonHostDeviceNotMigratable, "it uses host devices"
	}
	if instance.Spec.Domain.LaunchSecurity != nil {
		reason, obstacle = kubevirtv1.VirtualMachineInstanceReasonSEVNotMigratable, "it uses SEV"
	}
	status := corev1.ConditionTrue
	if obstacle != "" {
		status = corev1.ConditionFalse
	}
	addCondition(instance, kubevirtv1.VirtualMachineInstanceIsMigratable, status, reason, obstacle)
}

// admitEviction marks an instance with the strategy External, and refuses to let its pod go.
func (s *Simulator) admitEviction(ctx context.Context, request ctrladmission.Request) ctrladmission.Response {
	pod, instance := &corev1.Pod{}, &kubevirtv1.VirtualMachineInstance{}
	if !s.find(ctx, request.Namespace, request.Name, pod) || pod.Spec.NodeName == "" ||
		s.reader.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: pod.Annotations[kubevirtv1.DomainAnnotation]},
			instance) != nil ||
		ptr.Deref(instance.Spec.EvictionStrategy, "") != kubevirtv1.EvictionStrategyExternal {
		return ctrladmission.Allowed("")
	}
	if instance.Status.NodeName != pod.Spec.NodeName { // so also for an instance that does not run yet, which stays unmarked
		return ctrladmission.Errored(http.StatusTooManyRequests, errors.New("eviction request for target Pod"))
	}
	var eviction policyv1.Eviction
	if err := json.Unmarshal(request.Object.Raw, &eviction); err != nil {
		return ctrladmission.Errored(http.StatusBadRequest, err)
	}
	before := instance.DeepCopy()
	if !ptr.Deref(request.DryRun, false) && len(ptr.Deref(eviction.DeleteOptions, metav1.DeleteOptions{}).DryRun) == 0 {
		instance.Status.EvacuationNodeName = pod.Spec.NodeName
	}
	return ctrladmission.Errored(http.StatusTooManyRequests,
		errors.Join(fmt.Errorf("eviction triggered evacuation of VMI %s", instance.Name), s.updateStatus(ctx, before, instance)))
}

// cancelEvacuation takes the mark off an instance, if the request names the host that is in it.
func (s *Simulator) cancelEvacuation(writer http.ResponseWriter, request *http.Request) {
	var options struct {
		EvacuationNodeName string `json:"evacuationNodeName"`
	}
	instance := &kubevirtv1.VirtualMachineInstance{}
	key := client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("name")}
	if s.reader.Get(request.Context(), key, instance) != nil {
		http.NotFound(writer, request)
		return
	}
	err := json.NewDecoder(request.Body).Decode(&options)
	if err == nil && instance.Status.EvacuationNodeName != "" {
		err = s.client.Patch(request.Context(), instance, client.RawPatch(types.JSONPatchType, fmt.Appendf(nil,
			`[{"op": "test", "path": %[1]q, "value": %[2]q}, {"op": "remove", "path": %[1]q}]`,
			"/status/evacuationNodeName", options.EvacuationNodeName)))
	}
	if err != nil {
		http.Error(writer, err.Error(), http.StatusInternalServerError)
	}
}

func (s *Simulator) admitMigration(ctx context.Context, request ctrladmission.Request) ctrladmission.Response {
	migration, instance := &kubevirtv1.VirtualMachineInstanceMigration{}, &kubevirtv1.VirtualMachineInstance{}
	if json.Unmarshal(request.Object.Raw, migration) != nil ||
		!s.find(ctx, request.Namespace, migration.Spec.VMIName, instance) || !instance.IsMigratable() {
		return ctrladmission.Errored(http.StatusUnprocessableEntity, errors.New("cannot migrate VMI"))
	}
	var others kubevirtv1.VirtualMachineInstanceMigrationList
	if err := s.reader.List(ctx, &others, client.InNamespace(request.Namespace)); err != nil {
		return ctrladmission.Errored(http.StatusInternalServerError, err)
	}
	for _, other := range others.Items {
		if other.Spec.VMIName == instance.Name && !other.IsFinal() {
			return ctrladmission.Errored(http.StatusBadRequest, fmt.Errorf("in-flight migration %s detected", other.Name))
		}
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
	case decided && outcome != kubevirtv1.MigrationSucceeded:
		migration.Status.Phase = outcome.(kubevirtv1.VirtualMachineInstanceMigrationPhase)
	case !s.find(ctx, migration.Namespace, name, target):
		return retry, client.IgnoreAlreadyExists(s.createLauncher(ctx, instance, name))
	case target.Status.Phase != corev1.PodRunning:
		migration.Status.Phase = kubevirtv1.MigrationScheduling
	default:
		// The guest keeps its addresses, whatever the target's CNI would say: KubeVirt does not check that either.
		previous := instance.DeepCopy()
		instance.Status.MigrationState = &kubevirtv1.VirtualMachineInstanceMigrationState{
			MigrationUID: migration.UID, SourceNode: instance.Status.NodeName, TargetNode: target.Spec.NodeName,
			StartTimestamp: &migration.CreationTimestamp, EndTimestamp: new(metav1.Now()), Completed: true,
		}
		instance.Status.NodeName, instance.Status.EvacuationNodeName = target.Spec.NodeName, ""
		instance.Status.ActivePods = map[types.UID]string{target.UID: target.Spec.NodeName}
		metav1.SetMetaDataLabel(&instance.ObjectMeta, kubevirtv1.NodeNameLabel, target.Spec.NodeName)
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
