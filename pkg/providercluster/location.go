package providercluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// Location returns where these credentials lead.
func (c *Client) Location(ctx context.Context) (v1alpha1.Location, error) {
	namespace := &corev1.Namespace{}
	found, err := c.Read(ctx, client.ObjectKey{Name: c.Namespace()}, namespace)
	if err == nil && !found {
		err = errorclass.Errorf(errorclass.MissingDependency,
			"there is no %s; create it, or correct the shoot's credentials", c.Credentials)
	}
	return v1alpha1.Location{Server: c.Credentials.Server, Namespace: c.Namespace(), NamespaceUID: string(namespace.UID)}, err
}

// checkLocation refuses credentials with which a shoot's VMs would seem to be gone. It makes a request only
// for a server that it has not seen: a cluster may well get a new URL.
func (c *Client) checkLocation(ctx context.Context, home v1alpha1.Location) error {
	_, recognised := c.recognised.Load(home)
	sameName := home.Namespace == c.Namespace()
	if home == (v1alpha1.Location{}) || recognised || sameName && home.Server == c.Credentials.Server {
		return nil
	}
	if sameName {
		here, err := c.Location(ctx)
		if err != nil && errorclass.Of(err) != errorclass.MissingDependency {
			return err
		}
		if err == nil && here.NamespaceUID == home.NamespaceUID {
			c.recognised.Store(home, true)
			return nil
		}
	}
	return errorclass.Errorf(errorclass.InvalidInput,
		"the shoot's credentials lead to %s, but its VMs are in namespace %s at %s, and cannot be moved; "+
			"give it credentials for that place again", c.Credentials, home.Namespace, home.Server)
}
