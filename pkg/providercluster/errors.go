package providercluster

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// classify turns an API error into one that has a class, and names the object and the remedy.
func (c *Client) classify(err error, verb string, kind kind, key client.ObjectKey) error {
	if err == nil {
		return nil
	}
	object := fmt.Sprintf("%s %s", kind.Kind, strings.TrimPrefix(key.String(), "/"))
	if key.Name == "" {
		object = strings.TrimSuffix(kind.resource+" in "+key.Namespace, " in ")
	}
	class, remedy := c.diagnose(err, verb, kind)
	if c.isOperator && !IsPolicyRefusal(err) {
		remedy = cmp.Or(map[errorclass.Class]string{
			errorclass.Unauthenticated: "log in again, or renew the kubeconfig",
			errorclass.Unauthorized: fmt.Sprintf("use a kubeconfig that may %s %s %s", verb,
				schema.GroupResource{Group: kind.Group, Resource: kind.resource}, extent(kind, key.Namespace)),
			errorclass.MissingDependency: "check the name, and that it exists",
		}[class], "check the kubeconfig, and that "+c.Credentials.Server+" is reachable")
	}
	return errorclass.Errorf(class, "cannot %s %s in the provider cluster: %w; %s", verb, object, err, remedy)
}

func (c *Client) diagnose(err error, verb string, kind kind) (errorclass.Class, string) {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case apierrors.IsUnauthorized(err):
		return errorclass.Unauthenticated, "renew the shoot's credentials"
	case untrusted:
		return errorclass.InvalidInput, "correct the server or the certificate authority in the shoot's credentials"
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return errorclass.MissingDependency, "the provider namespace is being deleted, so the shoot can only be deleted too"
	case apierrors.IsForbidden(err) && errorclass.IsQuotaRefusal(err.Error()):
		return errorclass.QuotaExceeded, "raise the ResourceQuota, or ask for less"
	case apierrors.IsForbidden(err) && unreadyAdmission.MatchString(err.Error()):
	case IsPolicyRefusal(err):
		return errorclass.InvalidInput, "change the Shoot, or ask the provider cluster's operator, whose policy this is"
	case apierrors.IsForbidden(err) && kind == networks && (verb == "create" || verb == "update"):
		return errorclass.Unauthorized, "pick one of the CloudProfile's networks, or have the operator give the team the grant `networks`"
	case apierrors.IsForbidden(err):
		return errorclass.Unauthorized, fmt.Sprintf("let the shoot's credentials %s %s",
			verb, schema.GroupResource{Group: kind.Group, Resource: kind.resource})
	case apierrors.IsNotFound(err) && verb != "update":
		return errorclass.MissingDependency, fmt.Sprintf("check that the namespace exists and that %s is installed", kind.product)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return errorclass.InvalidInput, "change the Shoot or the CloudProfile so that " + kind.product + " accepts it"
	}
	return errorclass.Transient, fmt.Sprintf("this is retried; if it lasts, check that %s is healthy and reachable",
		c.Credentials.Server)
}

// unreadyAdmission matches the refusals of a new quota, and of an API server that is starting.
var unreadyAdmission = regexp.MustCompile(`status unknown for quota|not yet ready to handle request`)

// IsPolicyRefusal tells admission's 403 from the authorizer's, which names the user. They differ only in their text.
func IsPolicyRefusal(err error) bool {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsForbidden(status) {
		return false
	}
	_, cause, hasCause := strings.Cut(status.Error(), " is forbidden: ")
	return hasCause && !strings.HasPrefix(cause, `User "`) || strings.HasPrefix(status.Error(), "admission webhook ")
}

func (s *Scope) clash(object client.Object) error {
	holder := "has no owner labels"
	if cluster := object.GetLabels()[naming.LabelCluster]; cluster != "" {
		holder = fmt.Sprintf("belongs to shoot %s (UID %s)", cluster, object.GetLabels()[naming.LabelShootUID])
	}
	return errorclass.Errorf(errorclass.NameClash, "%s %s in the provider cluster %s, and is left alone; "+
		"have its owner remove it, or use another name or provider namespace",
		kindOf(object).Kind, client.ObjectKeyFromObject(object), holder)
}

func extent(kind kind, namespace string) string {
	if kind.clusterWide || namespace == "" {
		return "in the whole cluster"
	}
	return "in namespace " + namespace
}
