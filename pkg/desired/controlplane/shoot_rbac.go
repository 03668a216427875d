package controlplane

import (
	"slices"
	"strings"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const read = "get list watch"

// may returns a rule from space-separated resources and verbs.
func may(verbs, group, resources string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: strings.Fields(resources), Verbs: strings.Fields(verbs)}
}

func cloudControllerRBAC() []client.Object {
	const name = CloudControllerName
	return append(controllerRBAC(name, "cloud-controller-manager",
		// No delete: only MCM decides that a node is gone.
		may(read+" patch", corev1.GroupName, "nodes services persistentvolumes"),
		may(read, corev1.GroupName, "persistentvolumeclaims"),
		may(read, snapshotv1.GroupName, "volumesnapshots volumesnapshotcontents"),
		may(read, discoveryv1.GroupName, "endpointslices"),
		may(read, storagev1.GroupName, "storageclasses"),
		may("patch", corev1.GroupName, "nodes/status services/status"),
		// To tell who asks for its metrics.
		may("create", authenticationv1.GroupName, "tokenreviews"),
		may("create", authorizationv1.GroupName, "subjectaccessreviews"),
	), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: roleName(name) + ":authentication", Namespace: metav1.NamespaceSystem},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: "extension-apiserver-authentication-reader"},
		Subjects:   serviceAccount(name),
	})
}

func csiRBAC() []client.Object {
	const core, storage, snapshots = corev1.GroupName, storagev1.GroupName, snapshotv1.GroupName
	return slices.Concat(
		controllerRBAC(imageProvisioner, "csi-kubevirt-io",
			may(read+" create patch delete", core, "persistentvolumes"),
			may(read+" update", core, "persistentvolumeclaims"),
			may(read, core, "nodes"),
			may(read, storage, "storageclasses volumeattachments csinodes"),
			may(read+" update", snapshots, "volumesnapshots"),
			may("get list", snapshots, "volumesnapshotcontents"),
		),
		controllerRBAC(imageAttacher, "external-attacher-leader-csi-kubevirt-io",
			may(read+" patch", core, "persistentvolumes"),
			may(read, storage, "csinodes"),
			may(read+" patch", storage, "volumeattachments"),
			may("patch", storage, "volumeattachments/status"),
		),
		controllerRBAC(imageResizer, "external-resizer-csi-kubevirt-io",
			may(read+" patch", core, "persistentvolumes"),
			may(read, core, "persistentvolumeclaims"),
			may("patch", core, "persistentvolumeclaims/status"),
			may(read, storage, "volumeattributesclasses"),
		),
		controllerRBAC(imageSnapshotter, "external-snapshotter-leader-csi-kubevirt-io",
			may(read, snapshots, "volumesnapshotclasses"),
			may(read+" update patch", snapshots, "volumesnapshotcontents"),
			may("update patch", snapshots, "volumesnapshotcontents/status"),
		),
		controllerRBAC(imageSnapshotController, "snapshot-controller-leader",
			may(read, core, "persistentvolumes"),
			may(read+" update", core, "persistentvolumeclaims"),
			may(read, snapshots, "volumesnapshotclasses"),
			may(read+" create update patch delete", snapshots, "volumesnapshotcontents"),
			may(read+" update patch delete", snapshots, "volumesnapshots"),
			may("update patch", snapshots, "volumesnapshots/status volumesnapshotcontents/status"),
		),
		clusterRBAC(csiNodeName, may("get", core, "nodes")),
	)
}

// controllerRBAC adds what every controller needs: events, and its own lease.
func controllerRBAC(name, lease string, rules ...rbacv1.PolicyRule) []client.Object {
	ownLease := may("get update", coordinationv1.GroupName, "leases")
	ownLease.ResourceNames = []string{lease}
	named := metav1.ObjectMeta{Name: roleName(name), Namespace: metav1.NamespaceSystem}
	return append(clusterRBAC(name, append(rules, may("create update patch", corev1.GroupName, "events"))...),
		&rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{may("create", coordinationv1.GroupName, "leases"), ownLease}},
		&rbacv1.RoleBinding{
			ObjectMeta: named,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: named.Name},
			Subjects:   serviceAccount(name),
		},
	)
}

func clusterRBAC(name string, rules ...rbacv1.PolicyRule) []client.Object {
	named := metav1.ObjectMeta{Name: roleName(name)}
	return []client.Object{
		&rbacv1.ClusterRole{ObjectMeta: named, Rules: rules},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: named,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: named.Name},
			Subjects:   serviceAccount(name),
		},
	}
}

func roleName(component string) string {
	return extensionsv1alpha1.SchemeGroupVersion.Group + ":" + naming.ExtensionName + ":" + component
}

func serviceAccount(name string) []rbacv1.Subject {
	return []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: metav1.NamespaceSystem}}
}
