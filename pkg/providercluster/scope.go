package providercluster

import (
	"cmp"
	"context"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Scope is one shoot's view of the provider namespace. It lists, changes and deletes only what the shoot owns.
type Scope struct {
	*Client
	Owner     v1alpha1.Owner
	elsewhere claimNamespaces
	// cache, if there is one, spares a removal its polling.
	cache *Cache
}

// claimNamespaces are those beside its own in which a shoot may have claims, sorted.
type claimNamespaces struct {
	present []string
	// former ones may be gone, or closed to the shoot, and so are not watched.
	former []string
}

// WithCache returns a Scope that waits for removals by the cache's watches. The cache may be nil.
func (s *Scope) WithCache(cache *Cache) *Scope {
	return &Scope{Client: s.Client, Owner: s.Owner, elsewhere: s.elsewhere, cache: cache}
}

// ClaimingIn returns a Scope that also finds and removes the shoot's claims in these namespaces.
func (s *Scope) ClaimingIn(namespaces ...string) *Scope {
	return s.claimingIn(namespaces, nil)
}

// ClaimingFor is ClaimingIn for the claim namespaces of these networks, and for others that the shoot has used.
func (s *Scope) ClaimingFor(networks []v1alpha1.NetworkStatus, used []string) *Scope {
	var present, former []string
	for _, network := range networks {
		present, former = append(present, network.ClaimNamespace), append(former, network.FormerClaimNamespaces...)
	}
	return s.claimingIn(present, append(former, used...))
}

func (s *Scope) claimingIn(present, former []string) *Scope {
	present = append(slices.Clone(present), s.ClaimNamespaces()...)
	former = append(former, s.FormerClaimNamespaces()...)
	return &Scope{Client: s.Client, Owner: s.Owner, elsewhere: claimNamespaces{
		present: sets.List(sets.New(present...).Delete(s.Namespace(), "")),
		former:  sets.List(sets.New(former...).Delete(s.Namespace(), "").Delete(present...)),
	}}
}

// ClaimNamespaces returns the namespaces beside its own in which the Scope makes claims, sorted.
func (s *Scope) ClaimNamespaces() []string {
	return s.elsewhere.present
}

// FormerClaimNamespaces returns the others in which it looks for claims, sorted.
func (s *Scope) FormerClaimNamespaces() []string {
	return s.elsewhere.former
}

// Get reads one of the shoot's objects, and reports whether it exists. Another's object of that name is a NameClash.
func (s *Scope) Get(ctx context.Context, name string, into client.Object) (bool, error) {
	found, err := s.Read(ctx, client.ObjectKey{Namespace: s.Namespace(), Name: name}, into)
	if found && !naming.Owns(s.Owner, into) {
		return false, s.clash(into)
	}
	return found, err
}

// List reads the shoot's objects that have the given labels. A kind that is not installed has none.
func (s *Scope) List(ctx context.Context, into client.ObjectList, with map[string]string) error {
	return s.listIn(ctx, s.Namespace(), into, with)
}

func (s *Scope) listIn(ctx context.Context, namespace string, into client.ObjectList, with map[string]string) error {
	err := s.api.List(ctx, into, client.InNamespace(namespace), client.MatchingLabels(naming.OwnerLabels(s.Owner, with)))
	if err == nil && !s.isOperator {
		err = s.dropForeignClaims(into)
	}
	return s.classify(client.IgnoreNotFound(err), "list", kindOf(into), client.ObjectKey{Namespace: namespace})
}

// dropForeignClaims takes another team's claims out of a list. In a claim namespace, any team can copy a shoot's labels, but
// the policy there holds it to its own provider namespace.
func (s *Scope) dropForeignClaims(list client.ObjectList) error {
	if kindOf(list) != leases {
		return nil
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return err
	}
	return meta.SetList(list, slices.DeleteFunc(items, func(item runtime.Object) bool {
		return cmp.Or(item.(client.Object).GetLabels()[naming.LabelProviderNamespace], s.Namespace()) != s.Namespace()
	}))
}

func (s *Scope) listMetadata(ctx context.Context, kind kind, with map[string]string) ([]metav1.PartialObjectMetadata, error) {
	namespaces := []string{s.Namespace()}
	if kind == leases {
		namespaces = slices.Concat(namespaces, s.ClaimNamespaces(), s.FormerClaimNamespaces())
	}
	var objects []metav1.PartialObjectMetadata
	for _, namespace := range namespaces {
		list := kind.metadataList()
		err := s.listIn(ctx, namespace, list, with)
		if slices.Contains(s.FormerClaimNamespaces(), namespace) {
			err = ignoreRetired(err)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, list.Items...)
	}
	for i := range objects {
		objects[i].SetGroupVersionKind(kind.GroupVersionKind)
	}
	return objects, nil
}

// Create creates an object, with one request. apierrors.IsAlreadyExists recognises its error.
func (s *Scope) Create(ctx context.Context, object client.Object) error {
	err := s.api.Create(ctx, object)
	if err == nil {
		s.logChange(ctx, "Created", object)
	}
	return s.classify(err, "create", kindOf(object), client.ObjectKeyFromObject(object))
}

// Update writes an object that was read through this Scope.
func (s *Scope) Update(ctx context.Context, object client.Object) error {
	err := s.api.Update(ctx, object)
	if err == nil {
		s.logChange(ctx, "Updated", object)
	}
	return s.classify(err, "update", kindOf(object), client.ObjectKeyFromObject(object))
}

// patchMetadata writes what change does to an object, if anything, unless another has changed it since it was read.
func (s *Scope) patchMetadata(ctx context.Context, object *metav1.PartialObjectMetadata, change func()) error {
	before := object.DeepCopy()
	if change(); equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	err := s.api.Patch(ctx, object.DeepCopy(), client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if err == nil {
		s.logChange(ctx, "Updated", object)
	}
	return s.classify(err, "patch", kindOf(object), client.ObjectKeyFromObject(object))
}

// Delete deletes an object that was read through this Scope, and no successor of the same name.
func (s *Scope) Delete(ctx context.Context, object client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	err := s.api.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())},
		client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err == nil {
		s.logChange(ctx, "Deleted", object)
	}
	return s.classify(client.IgnoreNotFound(err), "delete", kindOf(object), client.ObjectKeyFromObject(object))
}

// deleteAll deletes the shoot's objects of a kind that have the given labels, and returns those that were still there.
// It spares persistent volumes.
func (s *Scope) deleteAll(ctx context.Context, kind kind, with map[string]string) ([]metav1.PartialObjectMetadata, error) {
	objects, err := s.listMetadata(ctx, kind, with)
	if err != nil {
		return nil, err
	}
	objects = slices.DeleteFunc(objects, func(object metav1.PartialObjectMetadata) bool { return holdsData(kind, &object) })
	for _, object := range objects {
		if err := s.Delete(ctx, &object); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Ensure creates the wanted object, or lets adjust bring the existing one in line, and returns the live object.
// It writes nothing if adjust changes nothing, or is nil.
func Ensure[T any, P interface {
	*T
	client.Object
}](ctx context.Context, scope *Scope, wanted P, adjust func(existing P)) (P, error) {
	existing := P(new(T))
	found, err := scope.Get(ctx, wanted.GetName(), existing)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return wanted, scope.Create(ctx, wanted)
	case existing.GetDeletionTimestamp() != nil:
		return nil, errorclass.Errorf(errorclass.Transient, "%s %s is being deleted, and is made anew once it is gone",
			kindOf(existing).Kind, client.ObjectKeyFromObject(existing))
	case adjust == nil:
		return existing, nil
	}
	before := existing.DeepCopyObject()
	if adjust(existing); equality.Semantic.DeepEqual(before, existing) {
		return existing, nil
	}
	return existing, scope.Update(ctx, existing)
}

// EnsureEndpoints creates or updates an EndpointSlice.
func (s *Scope) EnsureEndpoints(ctx context.Context, wanted *discoveryv1.EndpointSlice) error {
	_, err := Ensure(ctx, s, wanted, func(existing *discoveryv1.EndpointSlice) {
		existing.Endpoints, existing.Ports, existing.OwnerReferences = wanted.Endpoints, wanted.Ports, wanted.OwnerReferences
	})
	return err
}
