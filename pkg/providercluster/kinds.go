package providercluster

import (
	"slices"
	"strings"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// kind is a resource that we use in the provider cluster.
type kind struct {
	schema.GroupVersionKind
	resource string
	// product is what must be installed for the kind to exist.
	product     string
	clusterWide bool
}

const (
	productKubernetes = "Kubernetes"
	productKubeVirt   = "KubeVirt"
	productCDI        = "CDI"
	productMultus     = "Multus"
	productSnapshots  = "the snapshot controller"
)

var (
	virtualMachines = custom(productKubeVirt, kubevirtv1.GroupVersion, "VirtualMachine")
	instances       = custom(productKubeVirt, kubevirtv1.GroupVersion, "VirtualMachineInstance")
	dataVolumes     = custom(productCDI, cdiv1beta1.SchemeGroupVersion, "DataVolume")
	networks        = kind{
		GroupVersionKind: multusv1.SchemeGroupVersion.WithKind("NetworkAttachmentDefinition"),
		resource:         "network-attachment-definitions",
		product:          productMultus,
	}
	secrets        = builtin(corev1.SchemeGroupVersion, "Secret", "secrets")
	services       = builtin(corev1.SchemeGroupVersion, "Service", "services")
	endpointSlices = builtin(discoveryv1.SchemeGroupVersion, "EndpointSlice", "endpointslices")

	leases                 = builtin(coordinationv1.SchemeGroupVersion, "Lease", "leases")
	networkPolicies        = builtin(networkingv1.SchemeGroupVersion, "NetworkPolicy", "networkpolicies")
	persistentVolumeClaims = builtin(corev1.SchemeGroupVersion, "PersistentVolumeClaim", "persistentvolumeclaims")
	snapshots              = custom(productSnapshots, snapshotv1.SchemeGroupVersion, "VolumeSnapshot")

	allKinds = []kind{
		virtualMachines, instances, dataVolumes, networks, secrets, services,
		endpointSlices, leases, networkPolicies, persistentVolumeClaims, snapshots,
		custom(productKubeVirt, kubevirtv1.GroupVersion, "VirtualMachineInstanceMigration"),

		// The command line removes these with their team.
		builtin(rbacv1.SchemeGroupVersion, "Role", "roles"),
		builtin(rbacv1.SchemeGroupVersion, "RoleBinding", "rolebindings"),
		builtin(rbacv1.SchemeGroupVersion, "ClusterRole", "clusterroles").global(),
		builtin(rbacv1.SchemeGroupVersion, "ClusterRoleBinding", "clusterrolebindings").global(),
		builtin(admissionregistrationv1.SchemeGroupVersion, "ValidatingAdmissionPolicy", "validatingadmissionpolicies").global(),
		builtin(admissionregistrationv1.SchemeGroupVersion, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings").global(),
		// A shoot's programs store none of these.
		builtin(corev1.SchemeGroupVersion, "Pod", "pods"),
		builtin(corev1.SchemeGroupVersion, "ConfigMap", "configmaps"),
		builtin(corev1.SchemeGroupVersion, "ResourceQuota", "resourcequotas"),
		builtin(corev1.SchemeGroupVersion, "ServiceAccount", "serviceaccounts"),
		builtin(corev1.SchemeGroupVersion, "PersistentVolume", "persistentvolumes").global(),
		builtin(corev1.SchemeGroupVersion, "Node", "nodes").global(),
		builtin(corev1.SchemeGroupVersion, "Namespace", "namespaces").global(),
		builtin(storagev1.SchemeGroupVersion, "StorageClass", "storageclasses").global(),
		builtin(networkingv1.SchemeGroupVersion, "ServiceCIDR", "servicecidrs").global(),
		builtin(authorizationv1.SchemeGroupVersion, "SelfSubjectAccessReview", "selfsubjectaccessreviews").global(),
		custom(productCDI, cdiv1beta1.SchemeGroupVersion, "DataSource"),
		custom(productCDI, cdiv1beta1.SchemeGroupVersion, "StorageProfile").global(),
		custom(productKubeVirt, kubevirtv1.GroupVersion, "KubeVirt"),
		custom(productKubeVirt, instancetypev1beta1.SchemeGroupVersion, naming.KindInstancetype),
		custom(productKubeVirt, instancetypev1beta1.SchemeGroupVersion, naming.KindPreference),
		custom(productKubeVirt, instancetypev1beta1.SchemeGroupVersion, naming.KindClusterInstancetype).global(),
		custom(productKubeVirt, instancetypev1beta1.SchemeGroupVersion, naming.KindClusterPreference).global(),
	}
)

func builtin(groupVersion schema.GroupVersion, name, resource string) kind {
	return kind{GroupVersionKind: groupVersion.WithKind(name), resource: resource, product: productKubernetes}
}

func custom(product string, groupVersion schema.GroupVersion, name string) kind {
	return kind{GroupVersionKind: groupVersion.WithKind(name), resource: strings.ToLower(name) + "s", product: product}
}

func (k kind) global() kind {
	k.clusterWide = true
	return k
}

// Scheme knows the types of the provider cluster.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	schemeBuilder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, kubevirtv1.AddToScheme,
		instancetypev1beta1.AddToScheme, cdiv1beta1.AddToScheme, multusv1.AddToScheme, snapshotv1.AddToScheme)
	utilruntime.Must(schemeBuilder.AddToScheme(scheme))
	return scheme
}()

// mapper is fixed, which saves every new client a round of discovery requests.
var mapper = func() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range allKinds {
		scope := meta.RESTScopeNamespace
		if kind.clusterWide {
			scope = meta.RESTScopeRoot
		}
		version := kind.GroupVersion()
		mapper.Add(version.WithKind(kind.Kind+"List"), scope) // the cache asks for a list's scope
		mapper.AddSpecific(kind.GroupVersionKind, version.WithResource(kind.resource),
			version.WithResource(strings.ToLower(kind.Kind)), scope)
	}
	return mapper
}()

// kindOf returns the kind of an object, or of a list's items. The client refuses those that are not in allKinds.
func kindOf(object runtime.Object) kind {
	gvk, _ := apiutil.GVKForObject(object, Scheme)
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	if index := slices.IndexFunc(allKinds, func(k kind) bool { return k.GroupVersionKind == gvk }); index >= 0 {
		return allKinds[index]
	}
	return kind{GroupVersionKind: gvk}
}

// metadataList returns an empty list of the kind, for requests that need no more than metadata.
func (k kind) metadataList() *metav1.PartialObjectMetadataList {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(k.GroupVersion().WithKind(k.Kind + "List"))
	return list
}

// metadata returns an empty object of the kind, for requests that need no more than metadata.
func (k kind) metadata() *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(k.GroupVersionKind)
	return object
}
