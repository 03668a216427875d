package providercluster

import (
	"context"
	"errors"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// These are the requests by which an operator looks after a team.

// As returns a client that acts as another user. Its errors speak as to a shoot's owner.
func (c *Client) As(user rest.ImpersonationConfig) (*Client, error) {
	config := rest.CopyConfig(c.config)
	config.Impersonate = user
	return NewClusterWideClients(config.UserAgent).connect(c.Credentials, config)
}

// IsOperator reports whether this is the client of a person, and not a shoot's.
func (c *Client) IsOperator() bool {
	return c.isOperator
}

// DryRun asks whether the API server would create an object.
func (c *Client) DryRun(ctx context.Context, object client.Object) error {
	return c.classify(c.api.Create(ctx, object, client.DryRunAll), "create", kindOf(object), client.ObjectKeyFromObject(object))
}

// Remove deletes an object that is no shoot's, and reports whether it was there.
func (c *Client) Remove(ctx context.Context, object client.Object) (bool, error) {
	err := c.api.Delete(ctx, object)
	return err == nil, c.classify(client.IgnoreNotFound(err), "delete", kindOf(object), client.ObjectKeyFromObject(object))
}

// Describe names an object for a person.
func Describe(object client.Object) string {
	return kindOf(object).Kind + " " + strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/")
}

// IssueToken creates a Secret, and a token of a service account that works only as long as that Secret exists.
func (c *Client) IssueToken(
	ctx context.Context, account string, anchor *corev1.Secret, validity time.Duration,
) (authenticationv1.TokenRequestStatus, error) {
	request := &authenticationv1.TokenRequest{}
	if err := c.api.Create(ctx, anchor); err != nil {
		return request.Status, c.classify(err, "create", secrets, client.ObjectKey{Namespace: anchor.Namespace})
	}
	request.Spec = authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(validity.Seconds())),
		BoundObjectRef: &authenticationv1.BoundObjectReference{
			APIVersion: "v1", Kind: "Secret", Name: anchor.Name, UID: anchor.UID,
		},
	}
	serviceAccount := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: anchor.Namespace, Name: account}}
	if err := c.api.SubResource("token").Create(ctx, serviceAccount, request); err != nil {
		tokens := builtin(corev1.SchemeGroupVersion, "a token of ServiceAccount", "serviceaccounts/token")
		return request.Status, errors.Join(c.classify(err, "create", tokens, client.ObjectKeyFromObject(serviceAccount)),
			c.api.Delete(ctx, anchor))
	}
	patch := client.MergeFrom(anchor.DeepCopy())
	metav1.SetMetaDataAnnotation(&anchor.ObjectMeta, naming.AnnotationExpires, request.Status.ExpirationTimestamp.UTC().Format(time.RFC3339))
	return request.Status, c.classify(c.api.Patch(ctx, anchor, patch), "patch", secrets, client.ObjectKeyFromObject(anchor))
}
