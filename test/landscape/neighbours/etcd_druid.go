package neighbours

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/utils"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// EtcdImage is the image of the StatefulSets that the stand-in for etcd-druid writes.
const EtcdImage = "etcd"

const (
	etcdClientPort, etcdHealthPort, etcdBackupPort = 2379, 2381, 8080
	labelEtcd                                      = "app.kubernetes.io/part-of"
	labelManagedBy, etcdDruid                      = "app.kubernetes.io/managed-by", "etcd-druid"
)

// addEtcdDruid gives each Etcd one member. A shoot's members have the same directory in every seed, which takes the
// place of backups: a snapshot and a copy succeed without doing anything.
func (n neighbours) addEtcdDruid() error {
	n.seed.AddServer(seedcluster.Server{Pods: map[string]string{labelManagedBy: etcdDruid}, Port: etcdBackupPort, Serve: n.serveSnapshot})
	return errors.Join(
		watch(n, &druidv1alpha1.Etcd{}, n.reconcileEtcd, &appsv1.StatefulSet{}),
		watch(n, &druidv1alpha1.EtcdCopyBackupsTask{}, func(ctx context.Context, task *druidv1alpha1.EtcdCopyBackupsTask) error {
			if task.Status.ObservedGeneration != nil {
				return nil
			}
			task.Status.ObservedGeneration = new(task.Generation)
			task.Status.Conditions = fulfilled(druidv1alpha1.EtcdCopyBackupsTaskSucceeded, task)
			return n.client.Status().Update(ctx, task)
		}),
	)
}

func fulfilled(kind druidv1alpha1.ConditionType, object client.Object) []druidv1alpha1.Condition {
	since := object.GetCreationTimestamp()
	return []druidv1alpha1.Condition{{
		Type: kind, Status: druidv1alpha1.ConditionTrue, Reason: "StandIn", LastTransitionTime: since, LastUpdateTime: since,
	}}
}

func (n neighbours) reconcileEtcd(ctx context.Context, etcd *druidv1alpha1.Etcd) error {
	if etcd.DeletionTimestamp != nil {
		return nil
	}
	namespace := &corev1.Namespace{}
	if err := n.client.Get(ctx, client.ObjectKey{Name: etcd.Namespace}, namespace); err != nil {
		return err
	}
	members, service := etcdMembers(etcd, namespace.Annotations[v1beta1constants.ShootUID]), etcdService(etcd)
	for _, object := range []client.Object{members, service} {
		//nolint:staticcheck // the typed objects serve as they are
		if err := errors.Join(controllerutil.SetControllerReference(etcd, object, n.client.Scheme()),
			n.seed.Patch(ctx, object, client.Apply, client.ForceOwnership)); err != nil {
			return err
		}
	}

	before, status := etcd.DeepCopy(), members.Status
	etcd.Status.ObservedGeneration = new(etcd.Generation)
	etcd.Status.Ready = new(status.ObservedGeneration == members.Generation &&
		status.ReadyReplicas == *members.Spec.Replicas && status.UpdatedReplicas == *members.Spec.Replicas)
	etcd.Status.Conditions = fulfilled(druidv1alpha1.ConditionTypeAllMembersUpdated, etcd)
	if err := n.client.Status().Patch(ctx, etcd, client.MergeFrom(before)); err != nil {
		return client.IgnoreNotFound(err)
	}
	if etcd.Annotations[v1beta1constants.GardenerOperation] == "" {
		return nil
	}
	before = etcd.DeepCopy()
	delete(etcd.Annotations, v1beta1constants.GardenerOperation)
	return n.client.Patch(ctx, etcd, client.MergeFrom(before))
}

func etcdSelector(etcd *druidv1alpha1.Etcd) map[string]string {
	return map[string]string{labelEtcd: etcd.Name, labelManagedBy: etcdDruid}
}

func etcdService(etcd *druidv1alpha1.Etcd) *corev1.Service {
	service := &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{Namespace: etcd.Namespace, Name: etcd.Name + "-client"},
		Spec: corev1.ServiceSpec{Selector: etcdSelector(etcd), Ports: []corev1.ServicePort{
			{Name: "client", Port: etcdClientPort, TargetPort: intstr.FromInt32(etcdClientPort)},
			{Name: "backup", Port: etcdBackupPort, TargetPort: intstr.FromInt32(etcdBackupPort)},
		}},
	}
	if wanted := etcd.Spec.Etcd.ClientService; wanted != nil {
		service.Annotations, service.Labels = wanted.Annotations, wanted.Labels
	}
	return service
}

func etcdMembers(etcd *druidv1alpha1.Etcd, shootUID string) *appsv1.StatefulSet {
	certificates := etcd.Spec.Etcd.ClientUrlTLS
	secret := func(name string) corev1.VolumeSource {
		return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}
	}
	pod := corev1.PodSpec{
		Volumes: []corev1.Volume{
			{Name: "tls", VolumeSource: secret(certificates.ServerTLSSecretRef.Name)},
			{Name: "ca", VolumeSource: secret(certificates.TLSCASecretRef.Name)},
			{Name: "data", VolumeSource: corev1.VolumeSource{
				HostPath: &corev1.HostPathVolumeSource{Path: seedcluster.SharedStorage + etcd.Name + "-" + shootUID},
			}},
		},
		Containers: []corev1.Container{{
			Name: "etcd", Image: EtcdImage,
			Args: []string{
				"--data-dir=/data/member", "--unsafe-no-fsync",
				fmt.Sprint("--listen-client-urls=https://0.0.0.0:", etcdClientPort),
				fmt.Sprint("--advertise-client-urls=https://localhost:", etcdClientPort),
				fmt.Sprint("--listen-metrics-urls=http://0.0.0.0:", etcdHealthPort),
				"--cert-file=/tls/tls.crt", "--key-file=/tls/tls.key",
				"--client-cert-auth", "--trusted-ca-file=/ca/" + *certificates.TLSCASecretRef.DataKey,
			},
			ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
				HTTPGet: &corev1.HTTPGetAction{Path: "/health", Port: intstr.FromInt32(etcdHealthPort)},
			}},
			VolumeMounts: []corev1.VolumeMount{
				{Name: "tls", MountPath: "/tls"}, {Name: "ca", MountPath: "/ca"}, {Name: "data", MountPath: "/data"},
			},
		}},
	}
	return &appsv1.StatefulSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"},
		ObjectMeta: metav1.ObjectMeta{Namespace: etcd.Namespace, Name: etcd.Name},
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(min(etcd.Spec.Replicas, 1)), Selector: &metav1.LabelSelector{MatchLabels: etcdSelector(etcd)},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: utils.MergeStringMaps(etcd.Spec.Labels, etcdSelector(etcd))}, Spec: pod,
			},
		},
	}
}

func (n neighbours) serveSnapshot(ctx context.Context, connection net.Conn, pod *corev1.Pod) error {
	config, err := n.servingConfig(ctx, pod.Namespace, v1beta1constants.SecretNameCAETCD, pod.Labels[labelEtcd]+"-client."+pod.Namespace)
	if err == nil {
		serveHTTP(tls.Server(connection, config), func(http.ResponseWriter, *http.Request) {})
	}
	return err
}
