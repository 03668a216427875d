package tenant

import (
	"context"
	"strings"
	"time"

	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
)

// Token is one of a team's. It is bound to an empty Secret of this name, whose deletion revokes it and no other.
type Token struct {
	Name string `json:"name"`
	// Expires is in RFC 3339. It is unset for a token that the command line of this version has not issued.
	Expires string `json:"expires,omitempty"`

	replaces []string
}

// tokensIn returns those in a namespace, or with "" in all, by their teams.
func tokensIn(ctx context.Context, api *providercluster.Client, namespace string) (map[string][]Token, error) {
	tokens, options := map[string][]Token{}, client.ListOptions{Namespace: namespace}
	client.MatchingLabels{naming.LabelToken: "true"}.ApplyToList(&options)
	return tokens, providercluster.Each(ctx, api, &corev1.SecretList{}, options, func(anchor *corev1.Secret) {
		if anchor.Labels[naming.LabelCluster] == "" { // all that a team can write has that label
			tokens[anchor.Namespace] = append(tokens[anchor.Namespace], Token{
				anchor.Name, anchor.Annotations[naming.AnnotationExpires], strings.Fields(anchor.Annotations[naming.AnnotationReplaces]),
			})
		}
	})
}

// Issue returns a new token of the team in the client's namespace, and its secret text.
func Issue(ctx context.Context, api *providercluster.Client, validity time.Duration, replaces ...string) (Token, string, error) {
	anchor := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: api.Namespace(), GenerateName: "gardener-token-", Labels: map[string]string{naming.LabelToken: "true"},
	}}
	if len(replaces) > 0 {
		anchor.Annotations = map[string]string{naming.AnnotationReplaces: strings.Join(replaces, " ")}
	}
	issued, err := api.IssueToken(ctx, grants.Account, anchor, validity)
	return Token{anchor.Name, anchor.Annotations[naming.AnnotationExpires], replaces}, issued.Token, err
}

func revoke(ctx context.Context, api *providercluster.Client, token string) error {
	_, err := api.Remove(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: api.Namespace(), Name: token}})
	return err
}

// Credentials returns what a project in the garden needs to use a kubeconfig. Gardener fills in an empty namespace.
func Credentials(binding, secret client.ObjectKey, kubeconfig []byte) []runtime.Object {
	return []runtime.Object{
		&corev1.Secret{
			TypeMeta:   naming.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
			ObjectMeta: metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name},
			Data:       map[string][]byte{naming.KubeconfigKey: kubeconfig},
		},
		&securityv1alpha1.CredentialsBinding{
			TypeMeta:       naming.TypeMeta(securityv1alpha1.SchemeGroupVersion, "CredentialsBinding"),
			ObjectMeta:     metav1.ObjectMeta{Namespace: binding.Namespace, Name: binding.Name},
			Provider:       securityv1alpha1.CredentialsBindingProvider{Type: naming.Type},
			CredentialsRef: corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Namespace: secret.Namespace, Name: secret.Name},
		},
	}
}
