package provider

import (
	"slices"
	"strings"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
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
)

var (
	virtualMachines = kind{GroupVersionKind: kubevirtv1.VirtualMachineGroupVersionKind, resource: "virtualmachines", product: productKubeVirt}
	instances       = kind{GroupVersionKind: kubevirtv1.VirtualMachineInstanceGroupVersionKind, resource: "virtualmachineinstances", product: productKubeVirt}
	dataVolumes     = kind{GroupVersionKind: cdiv1beta1.SchemeGroupVersion.WithKind("DataVolume"), resource: "datavolumes", product: productCDI}
	networks        = kind{GroupVersionKind: multusv1.SchemeGroupVersion.WithKind("NetworkAttachmentDefinition"), resource: "network-attachment-definitions", product: productMultus}
	secrets         = builtin(corev1.SchemeGroupVersion, "Secret", "secrets")
	services        = builtin(corev1.SchemeGroupVersion, "Service", "services")
	endpointSlices  = builtin(discoveryv1.SchemeGroupVersion, "EndpointSlice", "endpointslices")

	allKinds = []kind{
		virtualMachines, instances, dataVolumes, networks, secrets, services, endpointSlices,
	}
)

func builtin(groupVersion schema.GroupVersion, name, resource string) kind {
	return kind{GroupVersionKind: groupVersion.WithKind(name), resource: resource, product: productKubernetes}
}

// Scheme knows the types of the provider cluster.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	schemeBuilder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, kubevirtv1.AddToScheme, cdiv1beta1.AddToScheme, multusv1.AddToScheme)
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
		mapper.AddSpecific(kind.GroupVersionKind, kind.GroupVersion().WithResource(kind.resource), kind.GroupVersion().WithResource(strings.ToLower(kind.Kind)), scope)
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

// metadata returns an empty object of the kind, for requests that need no more than its metadata.
func (k kind) metadata() *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(k.GroupVersionKind)
	return object
}
