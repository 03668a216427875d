package providercluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// pageSize keeps one answer at a few megabytes.
const pageSize = 500

// maxPages ends the lists of a server that a tenant has chosen. It is room for 200,000 objects.
const maxPages = 400

// NewOperatorClient returns a client with a person's own kubeconfig, which may run an exec plugin or use a proxy.
func NewOperatorClient(program string, config *rest.Config, namespace string) (*Client, error) {
	clients := NewClusterWideClients(program)
	clients.isOperator = true
	return clients.connect(credentials.Credentials{Server: config.Host, Namespace: namespace}, config)
}

// VMMetadataList returns an empty list for Each, with which it reads no more of each VM than its metadata.
func VMMetadataList() client.ObjectList {
	return virtualMachines.metadataList()
}

// ScopeIn returns the view that a shoot has of a namespace, with this client's rights.
func (c *Client) ScopeIn(namespace string, owner v1alpha1.Owner) (*Scope, error) {
	creds := c.Credentials
	creds.Namespace = namespace
	return &Scope{
		Client: &Client{Credentials: creds, api: c.api, config: c.config, isOperator: c.isOperator}, Owner: owner,
	}, naming.CheckOwner(owner)
}

// Each is Browse in pages, so that memory does not grow with the cluster. T is the type of the list's items.
func Each[T any](ctx context.Context, c *Client, empty client.ObjectList, options client.ListOptions, visit func(*T)) error {
	options.Limit = pageSize
	for pages := 0; ; pages++ {
		if pages == maxPages && !c.isOperator {
			return errorclass.Errorf(errorclass.Transient, "the provider cluster lists more than %d %s in namespace %s",
				maxPages*pageSize, kindOf(empty).resource, options.Namespace)
		}
		page := empty.DeepCopyObject().(client.ObjectList)
		if found, err := c.Browse(ctx, page, options); !found {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			visit(any(item).(*T))
			return nil
		})
		if options.Raw, options.Continue = nil, page.GetContinue(); err != nil || options.Continue == "" {
			return err
		}
	}
}

// Owned selects what any shoot has in a namespace, or with "" in all, narrowed to the objects that have further labels.
func Owned(namespace string, withLabels ...string) client.ListOptions {
	options := client.ListOptions{Namespace: namespace}
	client.HasLabels(append(withLabels, naming.LabelCluster, naming.LabelShootUID)).ApplyToList(&options)
	return options
}

// Marks selects, among the Leases of a namespace or with "" of all, those of shoots that belong to no machine.
func Marks(namespace string) client.ListOptions {
	options := Owned(namespace)
	ofNoMachine, _ := labels.NewRequirement(naming.LabelMachine, selection.DoesNotExist, nil) // the key is valid
	options.LabelSelector = options.LabelSelector.Add(*ofNoMachine)
	return options
}

// Recent lets the API server answer from its cache, which may be a moment behind, and spares etcd a read of every object.
// With the usual version 0, it would not page.
func Recent(options client.ListOptions) client.ListOptions {
	options.Raw = &metav1.ListOptions{ResourceVersion: "1", ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
	return options
}

// OwnedObject is one object of a shoot.
type OwnedObject struct {
	v1alpha1.Owner
	Kind, Namespace, Name string
	// IsClaim is set for the claim of an address, which alone may lie outside its shoot's provider namespace.
	IsClaim bool
}

// OwnedObjects lists the selected objects that RemoveAll would delete.
func (c *Client) OwnedObjects(ctx context.Context, options client.ListOptions) ([]OwnedObject, error) {
	return c.ownedObjects(ctx, slices.Concat(guestKinds, shootKinds), options)
}

// OwnedAddressClaims is OwnedObjects for a namespace that only holds claims.
func (c *Client) OwnedAddressClaims(ctx context.Context, options client.ListOptions) ([]OwnedObject, error) {
	return c.ownedObjects(ctx, []kind{leases}, options)
}

func (c *Client) ownedObjects(ctx context.Context, kinds []kind, options client.ListOptions) (found []OwnedObject, _ error) {
	for _, kind := range kinds {
		if err := Each(ctx, c, kind.metadataList(), options, func(object *metav1.PartialObjectMetadata) {
			if holdsData(kind, object) && !RecordOf(object).IsDisposable() {
				return
			}
			found = append(found, OwnedObject{
				naming.OwnerOfObject(object), kind.Kind, object.Namespace, object.Name, object.Labels[naming.LabelAddress] != "",
			})
		}); err != nil {
			return nil, err
		}
	}
	return found, nil
}
