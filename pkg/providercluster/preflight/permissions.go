package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// permission is some verbs on one resource.
type permission struct {
	Group, Resource string
	Verbs           []string
}

func namespaced(group, resource, verbs string) permission {
	return permission{Group: group, Resource: resource, Verbs: strings.Fields(verbs)}
}

const (
	kubevirtGroup = "kubevirt.io"
	cdiGroup      = "cdi.kubevirt.io"
)

// permissionsOf returns what a file grants.
func permissionsOf(file grants.File) (permissions []permission) {
	for _, rule := range file.Rules() {
		for _, resource := range rule.Resources {
			permissions = append(permissions, permission{Group: rule.APIGroups[0], Resource: resource, Verbs: rule.Verbs})
		}
	}
	return permissions
}

// OutdatedRole returns what to do if the credentials lack a verb that an earlier Role did not grant; else
// nothing. Until then, the shoot's programs fall back to listing, and no volume is known to be disposable.
func OutdatedRole(ctx context.Context, scope *providercluster.Scope) (string, error) {
	s := newChecker(AsTeam(scope.Client), Subject{})
	leases := func(verbs string) permission { return namespaced(coordinationv1.GroupName, "leases", verbs) }
	namespace := scope.Namespace()
	missing := s.missing(ctx, leases("get watch update"), namespaced(cdiGroup, "datavolumes", "watch patch"),
		namespaced(snapshotv1.GroupName, "volumesnapshots", "patch"))
	for _, other := range scope.ClaimNamespaces() {
		// No access at all is another fault, which the check of the networks reports.
		if missing == "" && s.missingIn(ctx, other, leases("list")) == "" {
			namespace, missing = other, s.missingIn(ctx, other, leases("watch update"))
		}
	}
	if missing == "" || s.err != nil {
		return "", s.err
	}
	return fmt.Sprintf("The shoot keeps its nodes, but in namespace %s of the provider cluster, its credentials may not %s; "+
		"have the operator apply `gardener-kubevirt tenant sync`", namespace, missing), nil
}

const applyTenant = "apply `gardener-kubevirt tenant` for this team and profile"

const applyOptionalGrant = "give the team that grant, with `gardener-kubevirt tenant --grant`"

func (s *checker) checkPermissions(ctx context.Context) {
	if missing := s.missing(ctx, permissionsOf(grants.Role)...); missing != "" {
		s.report(Error, "permissions", credentialsPath, applyTenant,
			"in namespace %s, the credentials may not %s", s.api.Namespace(), missing)
	}
	if shootpkg.HasStorage(s.Resolved.ControlPlane) {
		if missing := s.missing(ctx, namespaced("", "persistentvolumeclaims", "patch")); missing != "" {
			s.report(Warning, "permissions", credentialsPath, applyOptionalGrant,
				"persistent volumes cannot be expanded, as the credentials may not %s", missing)
		}
	}
}

// checkMigration finds what would make pools that ask for live migration fall back to being replaced.
func (s *checker) checkMigration(ctx context.Context) {
	const check = "migration"
	for pool, path := range s.pools() {
		if pool.Config.HostMaintenance != v1alpha1.Migrate {
			continue
		}
		path := path.Child("providerConfig", "hostMaintenance")
		if missing := s.missing(ctx,
			namespaced(kubevirtGroup, "virtualmachineinstancemigrations", "get list watch create delete")); missing != "" {
			s.report(Warning, check, path, applyOptionalGrant,
				"VMs are replaced instead of migrated, as the credentials may not %s", missing)
		}
		for _, disk := range pool.Disks {
			if claims, known := s.claimProperties[disk.StorageClass]; known &&
				!slices.Contains(claims.AccessModes, corev1.ReadWriteMany) {
				s.report(Warning, check, path, "use a volume type with ReadWriteMany",
					"VMs are replaced instead of migrated, as the disk %s cannot be on two hosts at once", disk.Name)
			}
		}
		for _, network := range s.Resolved.NetworksOf(pool) {
			if slices.Contains(s.addressing, network.Name) {
				s.report(Warning, check, path, "use a network whose CNI hands out no addresses, or keeps them",
					"VMs are replaced instead of migrated, as their addresses on %s may not move with them", network.Name)
			}
		}
	}
}

// missing returns, in words, those of the permissions that the credentials lack.
func (s *checker) missing(ctx context.Context, permissions ...permission) string {
	return s.missingIn(ctx, s.api.Namespace(), permissions...)
}

func (s *checker) missingIn(ctx context.Context, namespace string, permissions ...permission) string {
	var missing []string
	for _, needed := range permissions {
		action := authorizationv1.ResourceAttributes{Namespace: namespace, Group: needed.Group}
		action.Resource, action.Subresource, _ = strings.Cut(needed.Resource, "/")
		denied := slices.DeleteFunc(slices.Clone(needed.Verbs), func(verb string) (allowed bool) {
			if action.Verb = verb; s.err == nil {
				allowed, s.err = s.team.May(ctx, action)
			}
			return allowed || s.err != nil
		})
		if len(denied) > 0 {
			missing = append(missing, strings.Join(denied, "/")+" "+needed.Resource)
		}
	}
	return strings.Join(missing, ", ")
}
