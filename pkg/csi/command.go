// Package csi is the CSI driver's program. It has the name and the stored forms of KubeVirt's own driver, and serves its volumes.
package csi

import (
	"context"
	"fmt"
	"os"
	"time"

	csispec "github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/node"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

// NewCommand returns the program's command.
func NewCommand() *cobra.Command {
	var socket, cloudConfig, namespace, nodeName string
	root := &cobra.Command{
		Use: naming.CSIDriverProgram, Short: "Gives a shoot on KubeVirt persistent volumes", SilenceUsage: true, Version: version.Get(),
	}
	root.PersistentFlags().StringVar(&socket, "socket", "", "Path of the socket to serve.")
	command := func(use, short string, register func(context.Context, *grpc.Server) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			logf.SetLogger(klog.Background())
			ctx, server := signals.SetupSignalHandler(), NewServer()
			if err := register(ctx, server); err != nil {
				return err
			}
			return Serve(ctx, server, socket)
		}}
		root.AddCommand(sub)
		return sub
	}

	flags := command("controller", "Makes disks, and plugs them into VMs", func(ctx context.Context, server *grpc.Server) error {
		return registerController(ctx, server, cloudConfig)
	}).Flags()
	flags.StringVar(&cloudConfig, "cloud-config", "", "Path of the configuration that the extension writes.")

	flags = command("node", "Mounts the disks of one node", func(ctx context.Context, server *grpc.Server) error {
		zone, err := awaitZone(ctx, nodeName)
		csispec.RegisterNodeServer(server, node.New(namespace+"/"+nodeName, zone, node.ThisMachine()))
		return err
	}).Flags()
	flags.StringVar(&namespace, "provider-namespace", "", "Namespace of the node's VM.")
	flags.StringVar(&nodeName, "node-name", "", "Name of the Node, and of its VM.")
	return root
}

func registerController(ctx context.Context, server *grpc.Server, path string) error {
	var config cloudconfig.Config
	text, err := os.ReadFile(path) //nolint:gosec // it is the program's own flag
	if err == nil {
		config, err = cloudconfig.Parse(text)
	}
	if err != nil {
		return fmt.Errorf("--cloud-config: %w", err)
	}
	scope, err := providercluster.NewClients(naming.CSIDriverProgram).MountedScope(config.Kubeconfig, config.Namespace, config.Owner)
	if err != nil {
		return err
	}
	service, err := controller.New(ctx, scope, config)
	csispec.RegisterControllerServer(server, service)
	return err
}

// awaitZone waits for the label that a new Node gets from its Machine. A kubelet would refuse a zone that is corrected later.
func awaitZone(ctx context.Context, nodeName string) (zone string, _ error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return "", err
	}
	config.Timeout = 20 * time.Second
	shoot, err := metadata.NewForConfig(config)
	if err != nil {
		return "", err
	}
	err = providercluster.Poll(ctx, func() (bool, error) {
		object, err := shoot.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).Get(ctx, nodeName, metav1.GetOptions{})
		if err == nil {
			zone = object.Labels[corev1.LabelTopologyZone]
		}
		if zone == "" {
			klog.InfoS("Waiting for the Node's zone", "node", nodeName, "label", corev1.LabelTopologyZone, "err", err)
		}
		return zone != "", nil
	})
	return zone, err
}
