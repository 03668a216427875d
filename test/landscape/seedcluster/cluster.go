// Package seedcluster runs clusters whose pods really run, inside the sandbox. The API server and the controller manager
// are real. The package stands in for the scheduler, the kubelet, kube-proxy, the CNI with its NetworkPolicies, the
// cluster's DNS and its load balancers.
package seedcluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const (
	// Zone is that of a cluster's only node.
	Zone     = "a"
	nodeName = "node"
)

// Cluster is a cluster of one node, which is this network namespace.
type Cluster struct {
	*local.Cluster
	Name    string
	Network *Network
	// Node is the node's address, in Nodes.
	Node                  netip.Addr
	Nodes, Pods, Services netip.Prefix
	// Manager is running. It waits for kinds that are not installed yet.
	Manager manager.Manager

	runner  *local.Runner
	cache   client.Client
	kubelet *kubelet

	mutex   sync.Mutex
	servers []Server
}

// Program stands for an image.
type Program struct {
	Path string
	// OneReplica saves processor time: of a ReplicaSet's pods one runs, and the others are ready whenever it is.
	OneReplica bool
}

// StartCluster adds a cluster to the network. programs is keyed by the last part of an image's repository.
// A container with any other image does not run, and is ready at once.
func (n *Network) StartCluster(
	ctx context.Context, name string, scheme *runtime.Scheme, programs map[string]Program,
) (*Cluster, error) {
	c := &Cluster{Name: name, Network: n, runner: n.runner}
	c.kubelet = newKubelet(c, programs)
	if err := errors.Join(n.allotRanges(ctx, c), c.startAPIServer(scheme)); err != nil {
		return nil, err
	}
	var err error
	if c.Manager, err = c.NewManager(manager.Options{
		Cache:      cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		Controller: config.Controller{CacheSyncTimeout: 24 * time.Hour},
	}); err != nil {
		return nil, err
	}
	c.cache = c.Manager.GetClient()
	if err := errors.Join(c.startControllerManager(), c.registerNode(ctx), c.kubelet.addToManager(),
		c.addLoadBalancers(ctx), c.serveDNS()); err != nil {
		return nil, err
	}
	n.runner.RunManager(c.Manager)
	if !c.Manager.GetCache().WaitForCacheSync(ctx) {
		return nil, ctx.Err()
	}
	n.add(c)
	return c, nil
}

func (c *Cluster) startAPIServer(scheme *runtime.Scheme) error {
	environment, err := c.runner.Environment(c.Name, scheme)
	if err != nil {
		return err
	}
	local.ListenOn(environment, c.Node)
	environment.ControlPlane.APIServer.Configure().
		Set("service-cluster-ip-range", c.Services.String()).
		Set("endpoint-reconciler-type", "lease"). // Gardener's NetworkPolicies take its address from the endpoints
		Set("enable-garbage-collector", "true").
		Set("enable-priority-and-fairness", "false").
		Set("disable-admission-plugins", "TaintNodesByCondition")
	c.Cluster, err = c.runner.StartCluster(c.Name, environment, scheme)
	return err
}

func (c *Cluster) startControllerManager() error {
	ca, err := c.runner.WriteFile(c.Name+"-ca.crt", c.Config.CAData)
	if err != nil {
		return err
	}
	// The node sends no heartbeats, has no disks to attach, and no metrics.
	return c.StartControllerManager([]string{
		"*", "-node-lifecycle-controller", "-taint-eviction-controller",
		"-persistentvolume-attach-detach-controller", "-horizontal-pod-autoscaler-controller",
	}, "--root-ca-file="+ca)
}

func (c *Cluster) registerNode(ctx context.Context) error {
	return c.Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: map[string]string{
			corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelTopologyZone: Zone,
		}},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: c.Node.String()}},
		},
	})
}

// StartOnNode runs a program that resolves the cluster's Services. No NetworkPolicy applies to it.
func (c *Cluster) StartOnNode(name, program string, args, env []string) (*local.Process, error) {
	unshare, pathErr := exec.LookPath("unshare")
	mount, mountErr := exec.LookPath("mount")
	resolver, err := c.runner.WriteFile(filepath.Join(c.Name, "resolv.conf"), resolverConfig(c.nameServer(), "garden"))
	if err := errors.Join(pathErr, mountErr, err); err != nil {
		return nil, err
	}
	script := fmt.Sprintf(`%s --bind %s /etc/resolv.conf; exec "$@"`, local.ShellQuote(mount), local.ShellQuote(resolver))
	return c.runner.Start(name, unshare, append([]string{"--mount", "/bin/sh", "-ec", script, "sh", program}, args...), env)
}
