package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// cluster holds the flags by which a command finds the provider cluster, as kubectl does.
type cluster struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
	namespace namespace
	all       bool
}

func kubeconfigFlag(command *cobra.Command) *cluster {
	c := &cluster{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	command.Flags().StringVar(&c.rules.ExplicitPath, "kubeconfig", "",
		"your kubeconfig for the provider cluster (default: as kubectl)")
	return c
}

func clusterFlags(command *cobra.Command) *cluster {
	c := kubeconfigFlag(command)
	command.Flags().StringVar(&c.overrides.CurrentContext, "context", "", "the context in it (default: the current one)")
	return c
}

func (c *cluster) withOneNamespace(command *cobra.Command) *cluster {
	command.Flags().VarP(&c.namespace, "provider-namespace", "n",
		"the namespace in the provider cluster (default: the context's)")
	return c
}

func (c *cluster) withNamespaceFlags(command *cobra.Command) {
	c.withOneNamespace(command)
	command.Flags().BoolVarP(&c.all, "all-namespaces", "A", false, "look at all namespaces")
	command.MarkFlagsMutuallyExclusive("provider-namespace", "all-namespaces")
}

func (c *cluster) restConfig() (*rest.Config, string, error) {
	loaded, err := c.rules.Load()
	if err != nil {
		return nil, "", fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	kubeconfig := clientcmd.NewNonInteractiveClientConfig(*loaded, "", &c.overrides, c.rules)
	config, err := kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no kubeconfig names a cluster; pass --kubeconfig")
	} else if err != nil {
		return nil, "", fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	ofContext, _, err := kubeconfig.Namespace()
	return config, cmp.Or(c.namespace.String(), ofContext), err
}

// connect returns a client whose namespace is empty if all are meant.
func (c *cluster) connect() (*providercluster.Client, error) {
	config, namespace, err := c.restConfig()
	if err != nil {
		return nil, err
	}
	if c.all {
		namespace = ""
	}
	return providercluster.NewOperatorClient(program, config, namespace)
}

const gardenFlagName = "garden-kubeconfig"

func gardenFlag(command *cobra.Command) *string {
	return command.Flags().String(gardenFlagName, "", "your kubeconfig for the garden, with rights in all projects")
}

// connectGarden takes no default, as a wrong garden would make every shoot an orphan.
func connectGarden(path string) (client.Client, error) {
	config, _, err := (&cluster{rules: &clientcmd.ClientConfigLoadingRules{ExplicitPath: path}}).restConfig()
	if err != nil {
		return nil, fmt.Errorf("--garden-kubeconfig: %w", err)
	}
	config.Timeout = time.Minute
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(gardencorev1beta1.AddToScheme(scheme), securityv1alpha1.AddToScheme(scheme), corev1.AddToScheme(scheme)))
	return client.New(config, client.Options{Scheme: scheme})
}
