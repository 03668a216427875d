package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Cluster is a real kube-apiserver with its own etcd.
type Cluster struct {
	// Client, Config and the file Kubeconfig have all permissions.
	client.Client
	Config     *rest.Config
	Kubeconfig string
	// Stop ends the cluster before the Runner closes.
	Stop func()

	name   string
	runner *Runner
}

// Environment returns the settings of a cluster, to be adjusted and passed to StartCluster.
func (r *Runner) Environment(name string, scheme *runtime.Scheme) (*envtest.Environment, error) {
	logFile, logErr := r.LogFile(name + "-kube-apiserver")
	apiServer, apiServerErr := r.Tethered(r.Kubernetes("kube-apiserver"))
	etcd, etcdErr := r.Tethered(r.Kubernetes("etcd"))
	dataDir, dirErr := os.MkdirTemp(r.Dir, name)
	if err := errors.Join(logErr, apiServerErr, etcdErr, dirErr); err != nil {
		return nil, err
	}
	environment := &envtest.Environment{
		Scheme: scheme,
		ControlPlane: envtest.ControlPlane{
			APIServer:   &envtest.APIServer{Path: apiServer, CertDir: dataDir, Out: logFile, Err: logFile},
			Etcd:        &envtest.Etcd{Path: etcd, DataDir: filepath.Join(dataDir, "etcd")},
			KubectlPath: r.Kubernetes("kubectl"),
		},
		UseExistingCluster:       new(false),
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: time.Minute},
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  3 * time.Second,
	}
	// The data is thrown away with the cluster.
	environment.ControlPlane.Etcd.Configure().Set("unsafe-no-fsync", "true")
	environment.ControlPlane.APIServer.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("api-audiences", "kubernetes", "gardener").
		// No controller would finish a deletion in the foreground, or take the taint off a new Node.
		Set("enable-garbage-collector", "false").
		Append("disable-admission-plugins", "TaintNodesByCondition")
	return environment, nil
}

// ListenOn moves an API server from loopback to another address of this network namespace, at which pods can reach it.
func ListenOn(environment *envtest.Environment, address netip.Addr) {
	const port = "6443"
	environment.ControlPlane.APIServer.Address, environment.ControlPlane.APIServer.Port = address.String(), port
	environment.ControlPlane.APIServer.Configure().Set("advertise-address", address.String())
}

// Startable is an envtest.Environment, or something that wraps one.
type Startable interface {
	Start() (*rest.Config, error)
	Stop() error
}

// StartCluster starts an environment.
func (r *Runner) StartCluster(name string, environment Startable, scheme *runtime.Scheme) (*Cluster, error) {
	cluster := &Cluster{name: name, runner: r, Stop: sync.OnceFunc(func() { _ = environment.Stop() })}
	config, err := environment.Start()
	r.Defer(cluster.Stop)
	if err != nil {
		return nil, fmt.Errorf("cannot start the %s cluster: %w", name, err)
	}
	if err := cluster.connect(config, scheme); err != nil {
		return nil, err
	}
	kubeconfig, err := cluster.KubeconfigFor(&clientcmdapi.AuthInfo{
		ClientCertificateData: config.CertData, ClientKeyData: config.KeyData,
	}, "")
	if err != nil {
		return nil, err
	}
	cluster.Kubeconfig, err = r.WriteFile(name+".kubeconfig", kubeconfig)
	return cluster, err
}

// Connect returns a cluster that runs elsewhere, with the permissions of the kubeconfig.
func (r *Runner) Connect(name string, kubeconfig []byte, scheme *runtime.Scheme) (*Cluster, error) {
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{name: name, runner: r, Stop: func() {}}
	if cluster.Kubeconfig, err = r.WriteFile(name+".kubeconfig", kubeconfig); err != nil {
		return nil, err
	}
	return cluster, cluster.connect(config, scheme)
}

func (c *Cluster) connect(config *rest.Config, scheme *runtime.Scheme) error {
	api, err := client.New(config, client.Options{Scheme: scheme})
	c.Config, c.Client = config, client.WithFieldOwner(client.WithFieldValidation(api, metav1.FieldValidationStrict), "landscape")
	return err
}

// KubeconfigFor returns a kubeconfig for a user of the cluster.
func (c *Cluster) KubeconfigFor(user *clientcmdapi.AuthInfo, namespace string) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		CurrentContext: c.name,
		Contexts:       map[string]*clientcmdapi.Context{c.name: {Cluster: c.name, AuthInfo: c.name, Namespace: namespace}},
		Clusters: map[string]*clientcmdapi.Cluster{
			c.name: {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData},
		},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{c.name: user},
	})
}

// ServiceAccountKubeconfig returns a kubeconfig with a new token of a service account, and no more than its permissions.
func (c *Cluster) ServiceAccountKubeconfig(ctx context.Context, namespace, name string) ([]byte, error) {
	const month = 30 * 24 * 60 * 60
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(month))}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	if err := c.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("cannot get a token for %s/%s: %w", namespace, name, err)
	}
	return c.KubeconfigFor(&clientcmdapi.AuthInfo{Token: request.Status.Token}, namespace)
}

// CreateMissing creates those of the objects that do not exist.
func (c *Cluster) CreateMissing(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := client.IgnoreAlreadyExists(c.Create(ctx, object)); err != nil {
			return fmt.Errorf("cannot create %T %s: %w", object, object.GetName(), err)
		}
	}
	return nil
}

// Kubectl runs kubectl against the cluster, and returns what it prints.
func (c *Cluster) Kubectl(ctx context.Context, stdin []byte, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, c.runner.Kubernetes("kubectl"), args...)
	command.Env = []string{"HOME=" + c.runner.Dir, "KUBECONFIG=" + c.Kubeconfig}
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		return string(output), fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(output), nil
}

// NewManager returns a manager for stand-ins that work on this cluster.
func (c *Cluster) NewManager(options manager.Options) (manager.Manager, error) {
	options.Scheme, options.Metrics.BindAddress = c.Scheme(), "0"
	options.Controller.SkipNameValidation = new(true)
	return manager.New(c.Config, options)
}

// StartControllerManager runs these controllers of kube-controller-manager for the cluster.
func (c *Cluster) StartControllerManager(controllers []string, args ...string) error {
	return c.startComponent("kube-controller-manager", append(args, "--controllers="+strings.Join(controllers, ",")))
}

// StartScheduler runs kube-scheduler for the cluster.
func (c *Cluster) StartScheduler() error {
	return c.startComponent("kube-scheduler", nil)
}

func (c *Cluster) startComponent(program string, args []string) error {
	_, err := c.runner.Start(c.name+"-"+program, c.runner.Kubernetes(program), append(args, "--kubeconfig="+c.Kubeconfig,
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000"), nil)
	return err
}
