package preflight

import (
	"context"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Permission is some verbs on one resource.
type Permission struct {
	Group, Resource string
	Verbs           []string
	ClusterWide     bool
}

func namespaced(group, resource, verbs string) Permission {
	return Permission{Group: group, Resource: resource, Verbs: strings.Fields(verbs)}
}

const (
	kubevirtGroup     = "kubevirt.io"
	subresourcesGroup = "subresources.kubevirt.io"
	instancetypeGroup = "instancetype.kubevirt.io"
	cdiGroup          = "cdi.kubevirt.io"
)

// RequiredPermissions returns what example/provider-cluster/role.yaml grants.
func RequiredPermissions() []Permission {
	return []Permission{
		namespaced(kubevirtGroup, "virtualmachines", "get list watch create delete"),
		namespaced(kubevirtGroup, "virtualmachineinstances", "get list watch delete"),
		namespaced(cdiGroup, "datavolumes", "get list create delete"),
		namespaced("", "secrets", "get list create update delete"),
		namespaced("k8s.cni.cncf.io", "network-attachment-definitions", "get list create update delete"),
		namespaced(networkingv1.GroupName, "networkpolicies", "get list create update delete"),
		namespaced(coordinationv1.GroupName, "leases", "list create delete"),
		namespaced("", "services", "get list watch create update delete"),
		namespaced(discoveryv1.GroupName, "endpointslices", "get list watch create update delete"),
		namespaced(subresourcesGroup, "virtualmachines/addvolume", "update"),
		namespaced(subresourcesGroup, "virtualmachines/removevolume", "update"),
		namespaced(subresourcesGroup, "virtualmachineinstances/removevolume", "update"),
		namespaced("", "persistentvolumeclaims", "get list delete"),
		namespaced(snapshotv1.GroupName, "volumesnapshots", "get list create delete"),
		namespaced(cdiGroup, "datasources", "get"),
		namespaced("", "configmaps", "get"),
		namespaced(instancetypeGroup, "virtualmachineinstancetypes", "get"),
		namespaced(instancetypeGroup, "virtualmachinepreferences", "get"),
		namespaced("", "resourcequotas", "list"),
		namespaced("", "namespaces", "get"),
	}
}

const applyOptionalGrant = "apply that part of example/provider-cluster/optional-grants.yaml"

func (s *survey) checkPermissions(ctx context.Context) {
	if missing := s.missing(ctx, RequiredPermissions()...); missing != "" {
		s.report(Error, "permissions", credentialsPath, "apply example/provider-cluster/role.yaml",
			"in namespace %s, the credentials may not %s", s.api.Namespace(), missing)
	}
	if shootpkg.HasStorage(s.Resolved.ControlPlane) {
		volumes := Permission{Resource: "persistentvolumes", Verbs: []string{"get"}, ClusterWide: true}
		if missing := s.missing(ctx, namespaced("", "persistentvolumeclaims", "patch"), volumes); missing != "" {
			s.report(Warning, "permissions", credentialsPath, applyOptionalGrant,
				"persistent volumes cannot be expanded, as the credentials may not %s", missing)
		}
	}
}

// checkMigration finds what would make pools that ask for live migration fall back to being replaced.
func (s *survey) checkMigration(ctx context.Context) {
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
		for _, network := range s.addressing {
			s.report(Warning, check, path, "use a network whose CNI hands out no addresses, or keeps them",
				"VMs are replaced instead of migrated, as their addresses on %s may not move with them", network)
		}
	}
}

// missing returns, in words, those of the permissions that the credentials lack.
func (s *survey) missing(ctx context.Context, permissions ...Permission) string {
	return s.missingIn(ctx, s.api.Namespace(), permissions...)
}

func (s *survey) missingIn(ctx context.Context, namespace string, permissions ...Permission) string {
	var missing []string
	for _, permission := range permissions {
		action := authorizationv1.ResourceAttributes{Group: permission.Group}
		action.Resource, action.Subresource, _ = strings.Cut(permission.Resource, "/")
		if !permission.ClusterWide {
			action.Namespace = namespace
		}
		denied := slices.DeleteFunc(slices.Clone(permission.Verbs), func(verb string) (allowed bool) {
			if action.Verb = verb; s.err == nil {
				allowed, s.err = s.api.May(ctx, action)
			}
			return allowed || s.err != nil
		})
		if len(denied) > 0 {
			missing = append(missing, strings.Join(denied, "/")+" "+permission.Resource)
		}
	}
	return strings.Join(missing, ", ")
}
