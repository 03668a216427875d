package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
)

// Removal takes a team out of the provider cluster.
type Removal struct {
	// Provider has the team's namespace, and Cluster the server and CA by which the operator knows it.
	Provider *providercluster.Client
	Cluster  credentials.Credentials
	// Garden may be nil. Only it knows of a hibernated shoot that has nothing in the namespace.
	Garden client.Reader
	// Say is told of each step.
	Say func(string)
}

// Run deletes nothing while the team has shoots or data. It can be repeated after a failure.
func (r Removal) Run(ctx context.Context) error {
	team := r.Provider.Namespace()
	objects, err := r.ownObjects(ctx)
	if err != nil {
		return err
	} else if len(objects) == 0 {
		return NoSuchTeam(team)
	}
	if err := r.checkUnused(ctx); err != nil {
		return fmt.Errorf("nothing is removed: %w", err)
	}
	others, err := r.namesIn(ctx, &corev1.PodList{}, &corev1.ServiceList{}, &corev1.SecretList{}, &corev1.ConfigMapList{},
		&coordinationv1.LeaseList{}, &multusv1.NetworkAttachmentDefinitionList{}, &cdiv1beta1.DataSourceList{})
	if err != nil {
		return err
	}
	// Kubernetes puts this one into every namespace.
	others.Delete("ConfigMap " + team + "/kube-root-ca.crt")
	for _, object := range objects {
		others.Delete(providercluster.Describe(object))
	}
	if len(others) == 0 {
		objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: team}})
	} else {
		defer r.Say(fmt.Sprintf("Namespace %s stays, as it holds %s", team, some(others)))
	}
	for _, object := range objects {
		if found, err := r.Provider.Remove(ctx, object); err != nil {
			return err
		} else if found {
			r.Say("Removed " + providercluster.Describe(object))
		}
	}
	return nil
}

func (r Removal) checkUnused(ctx context.Context) error {
	team, shoots := r.Provider.Namespace(), sets.New[string]()
	objects, err := r.Provider.OwnedObjects(ctx, providercluster.Owned(team))
	if err != nil {
		return err
	}
	elsewhere := providercluster.Owned("")
	client.MatchingLabels{naming.LabelProviderNamespace: team}.ApplyToList(&elsewhere)
	claims, err := r.Provider.OwnedAddressClaims(ctx, elsewhere)
	if err != nil {
		return err
	}
	for _, object := range append(objects, claims...) {
		shoots.Insert(object.TechnicalID)
	}
	if r.Garden != nil {
		secrets, err := gardenSecrets(ctx, r.Garden, team)
		if err != nil {
			return err
		}
		for _, secret := range slices.DeleteFunc(secrets, func(secret gardenSecret) bool { return !secret.leadsTo(r.Cluster) }) {
			for _, shoot := range secret.shoots {
				shoots.Insert(cmp.Or(shoot.Status.TechnicalID, client.ObjectKeyFromObject(shoot).String()))
			}
		}
	}
	if len(shoots) > 0 {
		return fmt.Errorf("team %s has the shoots %s; delete them, and what a forced deletion has left with `orphans --delete`", team, some(shoots))
	}
	data, err := r.namesIn(ctx, &kubevirtv1.VirtualMachineList{}, &cdiv1beta1.DataVolumeList{}, &corev1.PersistentVolumeClaimList{},
		&snapshotv1.VolumeSnapshotList{})
	if err == nil && len(data) > 0 {
		err = fmt.Errorf("namespace %s holds %s; `volumes delete` removes kept volumes", team, some(data))
	}
	return err
}

// namesIn describes the objects of some kinds in the team's namespace.
func (r Removal) namesIn(ctx context.Context, kinds ...client.ObjectList) (sets.Set[string], error) {
	objects, err := r.list(ctx, r.Provider.Namespace(), kinds...)
	names := sets.New[string]()
	for _, object := range objects {
		names.Insert(providercluster.Describe(object))
	}
	return names, err
}

func (r Removal) list(ctx context.Context, namespace string, kinds ...client.ObjectList) (objects []client.Object, _ error) {
	for _, list := range kinds {
		_, err := r.Provider.Browse(ctx, list, client.ListOptions{Namespace: namespace})
		if err := cmp.Or(err, meta.EachListItem(list, func(item runtime.Object) error {
			objects = append(objects, item.(client.Object))
			return nil
		})); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// ownObjects returns what `tenant` has made for the team, its rights before its limits.
func (r Removal) ownObjects(ctx context.Context) ([]client.Object, error) {
	team := r.Provider.Namespace()
	inside, insideErr := r.list(ctx, team, &corev1.SecretList{}, &corev1.ServiceAccountList{})
	anywhere, anywhereErr := r.list(ctx, "", &rbacv1.RoleBindingList{}, &rbacv1.ClusterRoleBindingList{}, &rbacv1.RoleList{},
		&rbacv1.ClusterRoleList{}, &corev1.ResourceQuotaList{},
		&admissionregistrationv1.ValidatingAdmissionPolicyBindingList{}, &admissionregistrationv1.ValidatingAdmissionPolicyList{})
	objects := slices.DeleteFunc(append(inside, anywhere...), func(object client.Object) bool {
		if _, isSecret := object.(*corev1.Secret); isSecret {
			return object.GetLabels()[naming.LabelToken] == ""
		}
		isOwn := object.GetNamespace() == team && object.GetName() == grants.Account ||
			grantOf(object, team) != "" || strings.HasPrefix(object.GetName(), grants.Prefix(team)) && isPolicy(object)
		return !isOwn
	})
	// Other namespaces may have objects of the name "gardener" too. A team has its Role, and last of all its policy.
	if !slices.ContainsFunc(objects, func(object client.Object) bool {
		role, isRole := object.(*rbacv1.Role)
		return isRole && mayCreate(role, "virtualmachines") || object.GetName() == grants.PolicyName(team)
	}) {
		objects = nil
	}
	return objects, errors.Join(insideErr, anywhereErr)
}

func isPolicy(object client.Object) bool {
	switch object.(type) {
	case *admissionregistrationv1.ValidatingAdmissionPolicy, *admissionregistrationv1.ValidatingAdmissionPolicyBinding:
		return true
	}
	return false
}

// some names no more than a message has room for.
func some(names sets.Set[string]) string {
	const shown = 5
	sorted := sets.List(names)
	if len(sorted) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(sorted[:shown], ", "), len(sorted)-shown)
	}
	return strings.Join(sorted, ", ")
}
