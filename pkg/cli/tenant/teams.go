package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
)

// Team is a provider namespace, as the cluster has it. Its JSON form is part of the command's interface.
type Team struct {
	Name string `json:"name"`
	// Shoots are the technical IDs of those that have objects there.
	Shoots []string            `json:"shoots"`
	Grants []string            `json:"grants"`
	Quota  corev1.ResourceList `json:"quota,omitempty"`
	Used   corev1.ResourceList `json:"used,omitempty"`
	Tokens []Token             `json:"tokens"`
	Policy PolicyState         `json:"policy"`

	subjects []rbacv1.Subject
	policy   *admissionregistrationv1.ValidatingAdmissionPolicy
	// roleWritesNetworks marks the Role of v0.2.0-dev, which held the grant networks.
	roleWritesNetworks bool
}

// PolicyState says whether a team's policy is what its profiles call for.
type PolicyState string

// The states of a policy.
const (
	PolicyMissing  PolicyState = "Missing"
	PolicyOutdated PolicyState = "Outdated"
	PolicyFits     PolicyState = "Fits"
	// PolicyUnchecked is that of a policy whose profiles are not at hand.
	PolicyUnchecked PolicyState = "Unchecked"
)

func named(name string) client.ListOptions {
	return client.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name)}
}

// Namespaces returns those that have a team's Role, with that Role.
func Namespaces(ctx context.Context, api *providercluster.Client) (map[string]*rbacv1.Role, error) {
	roles := map[string]*rbacv1.Role{}
	return roles, providercluster.Each(ctx, api, &rbacv1.RoleList{}, named(grants.Account), func(role *rbacv1.Role) {
		if mayCreate(role, "virtualmachines") {
			roles[role.Namespace] = role
		}
	})
}

func mayCreate(role *rbacv1.Role, resource string) bool {
	return slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Resources, resource) && slices.Contains(rule.Verbs, "create")
	})
}

// Teams returns all teams, sorted by name, without their shoots.
func Teams(ctx context.Context, api *providercluster.Client) ([]*Team, error) {
	roles, err := Namespaces(ctx, api)
	if err != nil {
		return nil, err
	}
	var bindings []metav1.Object
	quotas, subjects := map[string]*corev1.ResourceQuota{}, map[string][]rbacv1.Subject{}
	policies, enforced := map[string]*admissionregistrationv1.ValidatingAdmissionPolicy{}, sets.New[string]()
	tokens, tokensErr := tokensIn(ctx, api, "")
	if err := errors.Join(tokensErr,
		providercluster.Each(ctx, api, &rbacv1.RoleBindingList{}, client.ListOptions{}, func(binding *rbacv1.RoleBinding) {
			if binding.RoleRef.Kind == "Role" && binding.RoleRef.Name == grants.Account {
				for _, subject := range subjectsOf(binding) {
					if !slices.Contains(subjects[binding.Namespace], subject) {
						subjects[binding.Namespace] = append(subjects[binding.Namespace], subject)
					}
				}
			} else if strings.HasPrefix(binding.Name, grants.Account) {
				bindings = append(bindings, binding)
			}
		}),
		providercluster.Each(ctx, api, &rbacv1.ClusterRoleBindingList{}, client.ListOptions{}, func(binding *rbacv1.ClusterRoleBinding) {
			if strings.HasPrefix(binding.Name, grants.Account) {
				bindings = append(bindings, binding)
			}
		}),
		providercluster.Each(ctx, api, &corev1.ResourceQuotaList{}, named(grants.Account), func(limit *corev1.ResourceQuota) {
			quotas[limit.Namespace] = limit
		}),
		providercluster.Each(ctx, api, &admissionregistrationv1.ValidatingAdmissionPolicyList{}, client.ListOptions{},
			func(policy *admissionregistrationv1.ValidatingAdmissionPolicy) { policies[policy.Name] = policy }),
		providercluster.Each(ctx, api, &admissionregistrationv1.ValidatingAdmissionPolicyBindingList{}, client.ListOptions{},
			func(binding *admissionregistrationv1.ValidatingAdmissionPolicyBinding) {
				if slices.Contains(binding.Spec.ValidationActions, admissionregistrationv1.Deny) {
					enforced.Insert(binding.Spec.PolicyName)
				}
			}),
	); err != nil {
		return nil, err
	}
	teams := []*Team{}
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		limit := cmp.Or(quotas[name], &corev1.ResourceQuota{})
		team := &Team{
			Name: name, Shoots: []string{}, Quota: limit.Spec.Hard, Used: limit.Status.Used, Tokens: append([]Token{}, tokens[name]...),
			Policy: PolicyMissing, subjects: subjects[name], policy: policies[grants.PolicyName(name)],
			roleWritesNetworks: mayCreate(roles[name], "network-attachment-definitions"),
		}
		if team.policy != nil && enforced.Has(team.policy.Name) {
			team.Policy = PolicyUnchecked
		}
		team.Grants = team.grantsBy(bindings)
		teams = append(teams, team)
	}
	return teams, nil
}

func (t *Team) grantsBy(bindings []metav1.Object) []string {
	held := sets.New[string]()
	for _, binding := range bindings {
		if binding.GetNamespace() == t.Name || binding.GetNamespace() == "" && strings.Contains(binding.GetName(), t.Name) {
			held.Insert(grantOf(binding, t.Name))
		}
	}
	if t.roleWritesNetworks {
		held.Insert(GrantNetworks)
	}
	return sets.List(held.Intersection(sets.New(Grants...)))
}

// subjectsOf spells a binding's subjects so that they mean the same in another namespace.
func subjectsOf(binding *rbacv1.RoleBinding) []rbacv1.Subject {
	for i, subject := range binding.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind {
			binding.Subjects[i].Namespace = cmp.Or(subject.Namespace, binding.Namespace)
		}
	}
	return binding.Subjects
}

// List returns all teams with their shoots, and judges the policies that are made from these profiles.
func List(ctx context.Context, api *providercluster.Client, profiles Profiles) ([]*Team, error) {
	teams, err := Teams(ctx, api)
	if err != nil {
		return nil, err
	}
	objects, err := api.OwnedObjects(ctx, providercluster.Owned(""))
	if err != nil {
		return nil, err
	}
	shoots := map[string][]string{}
	for _, object := range objects {
		shoots[object.Namespace] = append(shoots[object.Namespace], object.TechnicalID)
	}
	for _, team := range teams {
		team.Shoots = sets.List(sets.New(shoots[team.Name]...))
		own, missing := team.ProfilesAmong(profiles)
		if team.Policy == PolicyMissing || missing != nil {
			continue
		}
		if team.Policy, err = team.judgePolicy(ctx, api, own); err != nil {
			return nil, err
		}
	}
	return teams, nil
}

func (t *Team) judgePolicy(ctx context.Context, api *providercluster.Client, profiles Profiles) (PolicyState, error) {
	regions, unknown := t.RegionsAmong(profiles, nil, api.Credentials.Server)
	if unknown != nil {
		return PolicyOutdated, nil //nolint:nilerr // the profile's regions have changed since the policy was made
	}
	synced, _, err := t.Sync(ctx, api, profiles, regions)
	if err != nil {
		return "", err
	}
	wanted, _, err := grants.Policy(t.Name, synced.Limits())
	if err != nil {
		return "", err
	}
	if present := t.policy.Spec; slices.Equal(wanted.Spec.Variables, present.Variables) && reflect.DeepEqual(wanted.Spec.Validations, present.Validations) {
		return PolicyFits, nil
	}
	return PolicyOutdated, nil
}

// Impersonate returns a client with the rights of the team in the operator's client's namespace.
func Impersonate(ctx context.Context, operator *providercluster.Client) (*providercluster.Client, error) {
	binding := &rbacv1.RoleBinding{}
	if _, err := operator.Read(ctx, client.ObjectKey{Namespace: operator.Namespace(), Name: grants.Account}, binding); err != nil {
		return nil, err
	}
	if len(binding.Subjects) == 0 {
		return nil, NoSuchTeam(operator.Namespace())
	}
	subject := subjectsOf(binding)[0]
	user := rest.ImpersonationConfig{UserName: subject.Name}
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		user.UserName = serviceaccount.MakeUsername(subject.Namespace, subject.Name)
	case rbacv1.GroupKind:
		user.Groups = []string{subject.Name}
	}
	team, err := operator.As(user)
	if err != nil {
		return nil, err
	}
	// Every user may ask what it is allowed.
	if _, err = team.May(ctx, authorizationv1.ResourceAttributes{}); errorclass.Of(err) == errorclass.Unauthorized {
		err = fmt.Errorf("cannot act as the team; use a kubeconfig that may impersonate %s", user.UserName)
	}
	return team, err
}

// NoSuchTeam is the error for a name that no team has.
func NoSuchTeam(name string) error {
	return fmt.Errorf("the provider cluster has no team %s; `tenant list` shows those that it has", name)
}
