package gardenlet

import (
	"context"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// CloudController runs the Deployment of a shoot's cloud controller manager, as the seed's kubelet would.
type CloudController struct {
	// Port is that of its metrics and health, on loopback.
	Port int

	seed *Seed
	pod  local.Container
	stop func()
	// mutex guards process, and is held while the controller is paused.
	mutex   sync.Mutex
	process *local.Process
}

// startCloudController returns at once. The process follows the Deployment's replicas, template and volumes.
func (o *operation) startCloudController() {
	if o.plane.CloudController != nil {
		return
	}
	port := o.Runner.FreePort()
	c := &CloudController{Port: port, seed: o.plane.Seed, pod: local.Container{
		Name: o.namespace() + "-" + desiredcontrolplane.CloudControllerName, Namespace: o.namespace(),
		ContainerName: desiredcontrolplane.CloudControllerName, Program: naming.CloudControllerProgram,
		MoreArgs: []string{"--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port)},
	}}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	c.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		var running corev1.PodTemplateSpec
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if c.mutex.TryLock() {
				defer c.mutex.Unlock()
				if err := c.sync(ctx, &running); err != nil && ctx.Err() == nil {
					logf.Log.Error(err, "Cannot run a cloud controller", "namespace", c.pod.Namespace)
				}
			}
		}, 2*time.Second)
		c.Pause()()
	}()
	o.Runner.Defer(c.stop)
	o.plane.CloudController = c
}

func (c *CloudController) sync(ctx context.Context, running *corev1.PodTemplateSpec) (err error) {
	deployment := &appsv1.Deployment{}
	if err := c.seed.Get(ctx,
		client.ObjectKey{Namespace: c.pod.Namespace, Name: desiredcontrolplane.CloudControllerName},
		deployment); client.IgnoreNotFound(err) != nil {
		return err
	}
	wanted := ptr.Deref(deployment.Spec.Replicas, 0) > 0
	if !wanted || !equality.Semantic.DeepEqual(*running, deployment.Spec.Template) {
		c.stopProcess()
	}
	*running, c.pod.Pod = deployment.Spec.Template, deployment.Spec.Template.Spec
	if c.process != nil {
		return c.seed.RefreshVolumes(ctx, c.pod)
	} else if wanted {
		c.process, err = c.seed.Run(ctx, c.pod)
	}
	return err
}

func (c *CloudController) stopProcess() {
	if c.process != nil {
		c.process.Stop()
		c.process = nil
	}
}

// PID returns the ID of the running process.
func (c *CloudController) PID() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.process.PID()
}

// Pause ends the process, and starts no other until resume is called.
func (c *CloudController) Pause() (resume func()) {
	c.mutex.Lock()
	c.stopProcess()
	return c.mutex.Unlock
}

func (p *ControlPlane) stopCloudController() {
	if p.CloudController != nil {
		p.CloudController.stop()
		p.CloudController = nil
	}
}
