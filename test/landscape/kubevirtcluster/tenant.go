package kubevirtcluster

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
)

// tenantAccount is the service account in example/provider-cluster.
const tenantAccount = "gardener"

// Tenant is a provider namespace, with credentials that have the permissions we ship and no more.
type Tenant struct {
	Namespace  string
	Kubeconfig []byte
}

// SecretData returns the data of the tenant's credentials Secret.
func (t Tenant) SecretData() map[string][]byte {
	return map[string][]byte{naming.KubeconfigKey: t.Kubeconfig}
}

// AddTenant sets up a provider namespace with the Role and all optional grants in example/provider-cluster. Its policy allows
// nothing of any profile until Offer is called.
func (c *Cluster) AddTenant(ctx context.Context, namespace string) (Tenant, error) {
	tenant, err := c.AddTenantWithRoleAlone(ctx, namespace)
	if err != nil {
		return Tenant{}, err
	}
	optional, err := os.ReadFile(c.example("optional-grants.yaml"))
	if err == nil {
		_, err = c.Kubectl(ctx, bytes.ReplaceAll(optional, []byte("NAMESPACE"), []byte(namespace)),
			"apply", "--server-side", "--validate=false", "-f", "-")
	}
	return tenant, err
}

// GrantNetworks gives a tenant that has the Role alone the grant networks.
func (c *Cluster) GrantNetworks(ctx context.Context, namespace string) (err error) {
	for _, object := range grants.Optional.Objects("NAMESPACE", namespace) {
		if object.GetName() == "gardener-networks" {
			err = errors.Join(err, c.CreateMissing(ctx, object))
		}
	}
	return err
}

// GrantClaims lets a provider namespace's shoots claim addresses in another, which is created if it is missing.
func (c *Cluster) GrantClaims(ctx context.Context, namespace, claimNamespace string) error {
	grant, err := os.ReadFile(c.example("claims-grant.yaml"))
	if err := errors.Join(err,
		c.CreateMissing(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: claimNamespace}})); err != nil {
		return err
	}
	_, err = c.Kubectl(ctx, []byte(strings.NewReplacer("NAMESPACE", namespace, "CLAIMS", claimNamespace).Replace(string(grant))),
		"apply", "--server-side", "--validate=false", "-f", "-")
	return err
}

func (c *Cluster) example(file string) string {
	return filepath.Join(c.runner.Root, "example", "provider-cluster", file)
}

// AddTenantWithRoleAlone sets up a provider namespace without the optional grants.
func (c *Cluster) AddTenantWithRoleAlone(ctx context.Context, namespace string) (Tenant, error) {
	if err := c.CreateMissing(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}); err != nil {
		return Tenant{}, err
	}
	if _, err := c.allow(ctx, namespace, nil); err != nil {
		return Tenant{}, err
	}
	if _, err := c.Kubectl(ctx, nil, "create", "--validate=false", "-n", namespace, "-f", c.example("role.yaml")); err != nil {
		return Tenant{}, err
	}
	return c.NewCredentials(ctx, namespace)
}

// UseRoleOfV020 gives a tenant's Role the verbs that it had in v0.2.0-dev.
func (c *Cluster) UseRoleOfV020(ctx context.Context, namespace string) error {
	role := &rbacv1.Role{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: tenantAccount}, role); err != nil {
		return err
	}
	earlier := map[string][]string{
		"leases": {"list", "create", "delete"}, "datavolumes": {"get", "list", "create", "delete"},
		"volumesnapshots": {"get", "list", "create", "delete"}, "network-attachment-definitions": {"get", "list", "create", "update", "delete"},
	}
	for i, rule := range role.Rules {
		if verbs, hasChanged := earlier[rule.Resources[0]]; hasChanged {
			role.Rules[i].Verbs = verbs
		}
	}
	return c.Update(ctx, role)
}

// NewCredentials returns other credentials for the same tenant.
func (c *Cluster) NewCredentials(ctx context.Context, namespace string) (Tenant, error) {
	script := exec.CommandContext(ctx, c.example("kubeconfig.sh"), namespace)
	script.Env = []string{
		"HOME=" + c.runner.Dir, "KUBECONFIG=" + c.Kubeconfig, "PATH=" + c.runner.Kubernetes("") + ":" + os.Getenv("PATH"),
	}
	script.Stderr = os.Stderr
	kubeconfig, err := script.Output()
	return Tenant{Namespace: namespace, Kubeconfig: kubeconfig}, err
}

// Inventory returns "Kind name" of everything in a namespace that the selector matches, but for the tenant's tokens.
func (c *Cluster) Inventory(ctx context.Context, namespace string, selector map[string]string) ([]string, error) {
	return Inventory(ctx, c, client.InNamespace(namespace), client.MatchingLabels(selector))
}

// Inventory is that of any provider cluster. It leaves out the kinds that are not installed, or that may not be listed.
func Inventory(ctx context.Context, cluster client.Reader, options ...client.ListOption) ([]string, error) {
	kinds := []schema.GroupVersionKind{
		kubevirtv1.VirtualMachineGroupVersionKind, kubevirtv1.VirtualMachineInstanceGroupVersionKind,
		cdiv1beta1.SchemeGroupVersion.WithKind("DataVolume"), multusv1.SchemeGroupVersion.WithKind("NetworkAttachmentDefinition"),
		coordinationv1.SchemeGroupVersion.WithKind("Lease"), networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy"),
		corev1.SchemeGroupVersion.WithKind("Service"), discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice"),
		snapshotv1.SchemeGroupVersion.WithKind("VolumeSnapshot"), kubevirtv1.VirtualMachineInstanceMigrationGroupVersionKind,
		corev1.SchemeGroupVersion.WithKind("Secret"), corev1.SchemeGroupVersion.WithKind("Pod"),
		corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"),
	}
	var found []string
	for _, kind := range kinds {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		if err := cluster.List(ctx, list, options...); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
			return nil, err
		}
		for _, object := range list.Items {
			if object.Labels["kubevirt.provider.extensions.gardener.cloud/token"] == "" {
				found = append(found, kind.Kind+" "+object.Name)
			}
		}
	}
	return found, nil
}
