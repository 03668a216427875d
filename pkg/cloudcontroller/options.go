package cloudcontroller

import (
	"fmt"
	"maps"
	"net"
	"os"

	"github.com/spf13/pflag"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/klog/v2"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// options are the program's flags.
type options struct {
	cloudConfig              string
	kubeconfig               string
	authenticationKubeconfig string
	authorizationKubeconfig  string
	qps                      float32
	burst                    int
	serviceWorkers           int
	leaderElect              bool
	bindAddress              net.IP
	securePort               int
	gates                    map[string]bool
	logging                  *logsapi.LoggingConfiguration
}

func newOptions() *options {
	return &options{logging: logsapi.NewLoggingConfiguration()}
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.String("cloud-provider", naming.Type, "The provider's name, as every cloud controller manager takes it.")
	flags.StringVar(&o.cloudConfig, "cloud-config", "", "Path of the configuration that the extension writes.")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "Path of the shoot's kubeconfig.")
	flags.StringVar(&o.authenticationKubeconfig, "authentication-kubeconfig", "", "Kubeconfig for the review of a scraper's token.")
	flags.StringVar(&o.authorizationKubeconfig, "authorization-kubeconfig", "", "Kubeconfig for the review of a scraper's access.")
	flags.Float32Var(&o.qps, "kube-api-qps", 20, "Requests a second to the shoot.")
	flags.IntVar(&o.burst, "kube-api-burst", 30, "Requests at once to the shoot.")
	flags.IntVar(&o.serviceWorkers, "concurrent-service-syncs", 1, "How many load balancers are reconciled at once.")
	flags.BoolVar(&o.leaderElect, "leader-elect", true, "Run the controllers only while holding the Lease.")
	flags.IPVar(&o.bindAddress, "bind-address", net.IPv4zero, "Address of /metrics and /healthz.")
	flags.IntVar(&o.securePort, "secure-port", 10258, "HTTPS port of /metrics and /healthz.")
	flags.Var(cliflag.NewMapStringBool(&o.gates), "feature-gates", "Gates of client-go and the logger, as name=true,name=false.")
	logsapi.AddFlags(o.logging, flags)
}

// featureGates passes over the gates that a Shoot may name, and that this program does not have.
func (o *options) featureGates() (cloudconfig.FeatureGates, error) {
	gates := cloudconfig.NewFeatureGates()
	maps.DeleteFunc(o.gates, func(name string, enabled bool) bool {
		err := gates.Accepts(name, enabled)
		if err != nil {
			klog.InfoS("Ignoring a feature gate", "gate", name, "reason", err)
		}
		return err != nil
	})
	return gates, gates.SetFromMap(o.gates)
}

func (o *options) readCloudConfig() (config cloudconfig.Config, err error) {
	text, err := os.ReadFile(o.cloudConfig)
	if err == nil {
		config, err = cloudconfig.Parse(text)
	}
	if err != nil {
		return config, fmt.Errorf("--cloud-config: %w", err)
	}
	return config, nil
}
