package naming

import (
	"maps"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

const labelPrefix = "kubevirt.provider.extensions.gardener.cloud/"

// Labels on objects in the provider cluster.
const (
	LabelCluster  = labelPrefix + "cluster"
	LabelShootUID = labelPrefix + "shoot-uid"
	// LabelProject names, on a node's VM, the Gardener project of its shoot.
	LabelProject = labelPrefix + "project"
	// LabelMigratingPool names, on a Lease, a pool whose VMs are migrated when their host is drained.
	LabelMigratingPool = labelPrefix + "migrating-pool"
	// LabelNotGranted is on that Lease if the shoot's credentials may not migrate.
	LabelNotGranted = labelPrefix + "not-granted"
	// LabelSparingPool names, on a Lease of the same name, a pool that can spare nodes before their successors are Ready.
	LabelSparingPool = labelPrefix + "sparing-pool"
	// LabelNote has, on a Lease, the topic of what the driver says there about a machine.
	LabelNote = labelPrefix + "note"
	// LabelToken marks a Secret that a service account's token is bound to.
	LabelToken = labelPrefix + "token"
	// LabelPool and LabelMachine are on all that belongs to one node.
	LabelPool    = labelPrefix + "pool"
	LabelMachine = labelPrefix + "machine"
	// LabelBastion is on all that belongs to one bastion, in place of LabelPool.
	LabelBastion = labelPrefix + "bastion"
	// LabelImage marks a cached image.
	LabelImage = labelPrefix + "image"
	// LabelSource stands, on a persistent disk, for the disk or snapshot that it is copied from.
	LabelSource = labelPrefix + "source"
	// LabelAddress marks the claim of a static address.
	LabelAddress = labelPrefix + "address"
	// LabelProviderNamespace says, on a claim, whose it is. In a claim namespace, a policy keeps other teams from it.
	LabelProviderNamespace = labelPrefix + "provider-namespace"
	// LabelRetired marks a tenant network or NetworkPolicy that the Shoot has dropped, and that goes once no VM uses it.
	LabelRetired = labelPrefix + "retired"

	// LabelServiceName and LabelServiceNamespace name the Service in the shoot that a load balancer stands for.
	LabelServiceName      = "cluster.x-k8s.io/tenant-service-name"
	LabelServiceNamespace = "cluster.x-k8s.io/tenant-service-namespace"
	// LabelNoPod is on no pod, and so makes a selector match none.
	LabelNoPod = labelPrefix + "no-pod"
	// LabelCCMRole is on every node's VM, and LabelCCMCluster, with the shoot's UID, on its load balancers too.
	LabelCCMRole    = "cluster.x-k8s.io/role"
	LabelCCMCluster = "cluster.x-k8s.io/cluster-name"
	// CCMRoleWorker is the value of LabelCCMRole on every node.
	CCMRoleWorker = "worker"
	// AppLauncher is the value of KubeVirt's AppLabel on a VM's pod.
	AppLauncher = "virt-launcher"
)

// AnnotationAddress and AnnotationNetwork say what a claim is for.
const (
	AnnotationAddress = labelPrefix + "address"
	AnnotationNetwork = labelPrefix + "network"
)

// Annotations on the Leases of pools and notes.
const (
	// AnnotationMovableNetworks lists the networks on which a pool's VMs keep their addresses when they migrate.
	AnnotationMovableNetworks = labelPrefix + "movable-networks"
	// AnnotationSpareNodes says how many nodes each zone of a pool can spare, as zone=count.
	AnnotationSpareNodes = labelPrefix + "spare-nodes"
	AnnotationNote       = labelPrefix + "note"
	AnnotationCause      = labelPrefix + "cause"
)

// Annotations on a VM's instance.
const (
	// AnnotationAddressesMove says whether it keeps its addresses when it migrates, by the networks that it was made with.
	AnnotationAddressesMove = labelPrefix + "addresses-move"
	// AnnotationIPFamilies lists, with a comma between them, the two families of a VM that was made for a dual-stack shoot.
	AnnotationIPFamilies = labelPrefix + "ip-families"
	// AnnotationForceEvacuation names the host that it is to leave without waiting for a successor.
	AnnotationForceEvacuation = labelPrefix + "force-evacuation"
)

// LabelSuccessorOf names, on a Machine that has not yet joined its MachineSet, the Machine that it is to replace.
const LabelSuccessorOf = labelPrefix + "successor-of"

// LabelStray has, on a Machine that was made only to delete a node, that node's pool.
const LabelStray = labelPrefix + "stray"

// LabelHost names, on a shoot's Node, the host of its VM.
const LabelHost = labelPrefix + "host"

// ConditionLoadBalancer says, on a shoot's Service, whether its load balancer works, and why not.
const ConditionLoadBalancer = labelPrefix + "LoadBalancerReady"

// AnnotationManagedKeys lists the annotations that the cloud controller has set on a load balancer, and may remove.
const AnnotationManagedKeys = labelPrefix + "managed-annotations"

// AnnotationRequestedAddress holds, on a load balancer, the spec.loadBalancerIP that the shoot has asked for.
const AnnotationRequestedAddress = labelPrefix + "requested-address"

// AnnotationVolumeRecord holds, on a persistent disk or snapshot, its policy and its claim in the shoot.
const AnnotationVolumeRecord = labelPrefix + "volume"

// AnnotationVolumeSize holds, on a snapshot, the size that its volume had in the shoot.
const AnnotationVolumeSize = labelPrefix + "volume-size"

// IsOurKey reports whether a label's or annotation's key belongs to this extension.
func IsOurKey(key string) bool {
	return strings.HasPrefix(key, labelPrefix) || strings.HasPrefix(key, addressLabelPrefix) ||
		key == LabelCCMRole || key == LabelCCMCluster
}

// Annotations on what the command line makes for a team.
const (
	// AnnotationProfiles lists, on its policy, the profiles that it is made from.
	AnnotationProfiles = labelPrefix + "profiles"
	// AnnotationRegions lists there, with spaces between them, the regions of its provider cluster.
	AnnotationRegions = labelPrefix + "regions"
	// AnnotationExpires is, on a token's Secret, when the token ends, in RFC 3339.
	AnnotationExpires = labelPrefix + "expires"
	// AnnotationReplaces lists there the tokens that a rotation to this one revokes.
	AnnotationReplaces = labelPrefix + "replaces"
)

// AnnotationDeadline is when a live migration is given up, in RFC 3339.
const AnnotationDeadline = labelPrefix + "deadline"

// Annotations on objects in the seed.
const (
	// AnnotationTemplateChanged is when a MachineClass last got another VM template, in RFC 3339.
	AnnotationTemplateChanged = labelPrefix + "template-changed"
	// AnnotationEvacuation says what a Machine waits for whose VM must leave its host.
	AnnotationEvacuation = labelPrefix + "evacuation"
	// AnnotationMachineSet names the MachineSet that a successor will join.
	AnnotationMachineSet = labelPrefix + "machine-set"
	// AnnotationMigrated marks a Machine that is to be replaced, as its VM was migrated without its addresses.
	AnnotationMigrated = labelPrefix + "migrated-without-addresses"
)

// OwnerOf returns the identity under which a Shoot owns objects.
func OwnerOf(shoot *gardencorev1beta1.Shoot) v1alpha1.Owner {
	return v1alpha1.Owner{TechnicalID: shoot.Status.TechnicalID, ShootUID: string(shoot.Status.UID)}
}

// OwnerOfObject returns the owner in an object's labels.
func OwnerOfObject(object metav1.Object) v1alpha1.Owner {
	return v1alpha1.Owner{TechnicalID: object.GetLabels()[LabelCluster], ShootUID: object.GetLabels()[LabelShootUID]}
}

// SplitTechnicalID returns the names in shoot--<project>--<shoot>. Of another form, it returns no project and the whole.
func SplitTechnicalID(technicalID string) (project, shoot string) {
	if parts := strings.SplitN(technicalID, "--", 3); len(parts) == 3 && parts[0] == "shoot" {
		return parts[1], parts[2]
	}
	return "", technicalID
}

// CheckOwner refuses an owner whose labels would select objects that are not its own.
func CheckOwner(owner v1alpha1.Owner) error {
	for _, value := range []string{owner.TechnicalID, owner.ShootUID} {
		if value == "" || len(k8svalidation.IsValidLabelValue(value)) > 0 {
			return errorclass.Errorf(errorclass.InvalidInput,
				"no usable owner labels (technical ID %q, shoot UID %q), so nothing in the provider cluster is touched; "+
					"reconcile the Shoot, which sets both", owner.TechnicalID, owner.ShootUID)
		}
	}
	return nil
}

// OwnerLabels returns the labels of everything that the owner has in the provider cluster, joined with more.
func OwnerLabels(owner v1alpha1.Owner, more ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range more {
		maps.Copy(all, set)
	}
	all[LabelCluster], all[LabelShootUID] = owner.TechnicalID, owner.ShootUID
	return all
}

// Owns reports whether the object carries both of the owner's labels.
func Owns(owner v1alpha1.Owner, object metav1.Object) bool {
	return OwnerOfObject(object) == owner
}

// PlaceLabel returns the label of a shoot's Nodes that says where a volume of this scope can attach; nothing for anywhere.
func PlaceLabel(scope v1alpha1.VolumeScope) string {
	return map[v1alpha1.VolumeScope]string{v1alpha1.VolumeScopeZone: corev1.LabelTopologyZone, v1alpha1.VolumeScopeHost: LabelHost}[scope]
}
