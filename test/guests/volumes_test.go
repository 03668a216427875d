package guests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

const busybox = guests.BusyboxImage + ":" + guests.ImageTag

func shootWithStorage(t *testing.T, name string) *gardencorev1beta1.Shoot {
	// Beside another guest, emulation can need more than the default 20 minutes to start the node plugin.
	shoot := shootOf(t, name, fixture.Case{Pool: "machineControllerManager: {machineCreationTimeout: 40m}"})
	shoot.Spec.Provider.ControlPlaneConfig = nil
	return shoot
}

func (n node) kubectl(manifests string, args ...string) string {
	n.Helper()
	output, err := n.cluster().Kubectl(n.Context(), []byte(manifests), args...)
	require.NoError(n, err)
	return output
}

func (n node) apply(format string, args ...any) {
	n.Helper()
	n.kubectl(fmt.Sprintf(format, args...), "apply", "--validate=false", "-f", "-")
}

func (n node) await(object, condition string) {
	n.Helper()
	n.kubectl("", "wait", object, "--for="+condition, "--timeout="+patience.String())
}

func (n node) addClaim(name, spec string) {
	n.apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], %s}}", name, spec)
}

// podSpec runs a script with each claim at /NAME. Those named raw… are block devices.
func podSpec(script string, claims ...string) string {
	var volumes, mounts, devices string
	for _, claim := range claims {
		volumes += fmt.Sprintf("{name: %[1]s, persistentVolumeClaim: {claimName: %[1]s}},", claim)
		if strings.HasPrefix(claim, "raw") {
			devices += fmt.Sprintf("{name: %[1]s, devicePath: /%[1]s},", claim)
		} else {
			mounts += fmt.Sprintf("{name: %[1]s, mountPath: /%[1]s},", claim)
		}
	}
	return fmt.Sprintf("terminationGracePeriodSeconds: 1, volumes: [%s], containers: [{name: main, image: %q, args: [sh, -ec, %q], volumeMounts: [%s], volumeDevices: [%s]}]",
		volumes, busybox, script, mounts, devices)
}

// runPod returns the words that a pod's script prints. The pod is gone by then.
func (n node) runPod(name, script string, claims ...string) []string {
	n.Helper()
	n.apply("{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {restartPolicy: Never, %s}}", name, podSpec("exec > /dev/termination-log 2>&1; "+script, claims...))
	pod := &corev1.Pod{}
	eventually(n.T, func(t require.TestingT) {
		require.NoError(t, n.cluster().Get(n.Context(), client.ObjectKey{Namespace: "default", Name: name}, pod))
		require.Contains(t, []corev1.PodPhase{corev1.PodSucceeded, corev1.PodFailed}, pod.Status.Phase)
	})
	require.Equal(n, corev1.PodSucceeded, pod.Status.Phase, pod.Status)
	require.NoError(n, n.cluster().Delete(n.Context(), pod))
	return strings.Fields(pod.Status.ContainerStatuses[0].State.Terminated.Message)
}

// keeperScript writes a file once, prints its checksum, and then tells each HTTP client its address.
const keeperScript = `test -e /data/file || dd if=/dev/urandom of=/data/file bs=1M count=2 2> /dev/null; sha256sum /data/file
mkdir -p /www/cgi-bin; printf '#!/busybox sh\necho; echo $REMOTE_ADDR' > /www/cgi-bin/client; chmod +x /www/cgi-bin/client
exec /busybox httpd -f -p 0.0.0.0:8080 -h /www`

// keepersChecksum waits until the keeper has printed it on this node.
func (n node) keepersChecksum() (checksum string) {
	n.Helper()
	eventually(n.T, func(t require.TestingT) {
		var pods corev1.PodList
		require.NoError(t, n.cluster().List(n.Context(), &pods, client.MatchingLabels{"app": "keeper"},
			client.MatchingFields{"spec.nodeName": n.instance.Name, "status.phase": string(corev1.PodRunning)}))
		require.Len(t, pods.Items, 1)
		checksum = n.run("cat /var/log/pods/default_keeper-*/main/0.log | cut -d' ' -f4")
		require.Regexp(t, "^[0-9a-f]{64}$", checksum)
	})
	return checksum
}

func TestDataAndTrafficFlow(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes three boots")
	}
	t.Parallel()
	heirShoot := shootWithStorage(t, "heir")
	n := join(t, shootWithStorage(t, "data"))
	n.addClaim("data", "resources: {requests: {storage: 1Gi}}")
	n.apply("{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: keeper}, spec: {selector: {matchLabels: {app: keeper}}, "+
		"template: {metadata: {labels: {app: keeper}}, spec: {%s}}}}", podSpec(keeperScript, "data"))
	checksum := n.keepersChecksum()
	step := func(name string, run func(node)) {
		t.Run(name, func(t *testing.T) {
			inStep := n
			inStep.T = t
			run(inStep)
		})
	}
	step("takeover", func(n node) { n.takeOver(checksum) })
	step("load balancers", node.answerThroughLoadBalancers)

	n = n.drainHost()
	require.Equal(t, checksum, n.keepersChecksum(), "on the new node")
	create(t, heirShoot)
	step("expansion and copies", func(n node) { n.expandAndCopy(checksum) })
	heir := awaitNode(t, heirShoot)
	heir.run(fmt.Sprintf("for address in %s %s; do busybox ping -c 1 -w 60 $address; done", n.instance.Status.Interfaces[0].IP, guests.HostAddress))

	t.Log("the disk is kept, and adopted as the manual says")
	disk, d := n.kubectl("", "get", "pvc", "data", "-o", "jsonpath={.spec.volumeName}"), manual.NewDesk(t, land)
	follow := func(section, kubeconfig string, in node) {
		require.NoError(t, os.Symlink(in.cluster().Kubeconfig, filepath.Join(d.Dir, kubeconfig)))
		d.Run(strings.NewReplacer("team-1", tenant.Namespace, "garden-dev/second", "garden-dev/heir", "DISK", disk, "VOLUME", disk).
			Replace(strings.Join(manual.CodeBlocks(t, land, "docs/operations/volumes.md", section), "")))
	}
	follow("Keeping a volume", "first.kubeconfig", n)
	eventually(t, func(t require.TestingT) {
		require.Regexp(t, disk+" .* Retain +yes", d.Run("gardener-kubevirt volumes -n "+tenant.Namespace))
	})
	n.kubectl("", "delete", "replicaset,pods", "--all")
	n.delete("DataVolume "+disk, "PersistentVolumeClaim "+disk)
	follow("Giving a kept volume to another shoot", "second.kubeconfig", heir)
	require.Equal(t, checksum, heir.runPod("heir", "sha256sum /data/file", "data")[0])
}

// takeOver leaves the keeper's volume as KubeVirt's own driver has it: the device at the pod's path, nothing at the staging
// path, and no publish context. Then a new node plugin serves another pod.
func (n node) takeOver(checksum string) {
	const stagingPath = "/var/lib/kubelet/plugins/kubernetes.io/csi/" + naming.CSIDriverName + "/*/globalmount"
	n.run(`staging=$(echo ` + stagingPath + `) pod=$(echo /var/lib/kubelet/pods/*/volumes/kubernetes.io~csi/*/mount)
device=$(findmnt -no SOURCE "$staging"); umount "$staging" "$pod"; mount "$device" "$pod"`)
	n.kubectl("", "patch", strings.TrimSpace(n.kubectl("", "get", "volumeattachments", "-o", "name")),
		"--subresource=status", "--type=merge", "-p", `{"status": {"attachmentMetadata": null}}`)
	n.kubectl("", "delete", "pods", "-n", "kube-system", "-l", "role=csi-driver-node", "--grace-period=1")

	require.Equal(n, checksum, n.runPod("successor", "sha256sum /data/file; echo later > /data/note", "data")[0])
	require.Equal(n, "later", n.run("cat /var/lib/kubelet/pods/*/volumes/kubernetes.io~csi/*/mount/note | head -n 1"), "as the keeper sees it")
}

// drainHost returns the node that replaces this one.
func (n node) drainHost() node {
	host := n.instance.Status.NodeName
	_, err := land.Provider.Kubectl(n.Context(), nil, "drain", host, "--pod-selector", naming.LabelMachine+"="+n.instance.Name, "--timeout", patience.String())
	require.NoError(n, err)
	_, err = land.Provider.Kubectl(n.Context(), nil, "uncordon", host)
	require.NoError(n, err)
	successor := awaitNode(n.T, n.shoot)
	require.NotEqual(n, n.instance.Name, successor.instance.Name)
	return successor
}

func (n node) expandAndCopy(checksum string) {
	const size = "resources: {requests: {storage: 2Gi}}"
	n.addClaim("data", size)
	n.await("pvc/data", "jsonpath={.status.capacity.storage}=2Gi")
	require.Equal(n, "2.0G", n.run("sync; df -h --output=size /var/lib/kubelet/pods/*/volumes/kubernetes.io~csi/*/mount | tail -n 1"))

	n.apply("{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {name: data}, spec: {source: {persistentVolumeClaimName: data}}}")
	n.await("volumesnapshot/data", "jsonpath={.status.readyToUse}=true")
	n.run("for path in /var/lib/kubelet/pods/*/volumes/kubernetes.io~csi/*/mount; do echo latest > $path/note; done; sync")
	n.addClaim("restored", size+", dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: data}")
	n.addClaim("clone", size+", dataSource: {kind: PersistentVolumeClaim, name: data}")
	n.addClaim("raw", size+", volumeMode: Block")
	n.apply("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: xfs}, provisioner: %s, mountOptions: [noatime], allowVolumeExpansion: true, "+
		"parameters: {%s: nvme, csi.storage.k8s.io/fstype: xfs}}", naming.CSIDriverName, naming.CSIClassParameter)
	n.addClaim("xfs", "storageClassName: xfs, resources: {requests: {storage: 1Gi}}")
	require.Equal(n, []string{checksum, "later", checksum, "latest", "xfs", "rw,noatime", "written"}, n.runPod("reader",
		`for copy in restored clone; do sha256sum < /$copy/file | cut -c 1-64; cat /$copy/note; done
grep ' /xfs ' /proc/mounts | cut -d' ' -f3,4 | cut -d, -f1,2; echo written | dd of=/raw conv=fsync 2> /dev/null; head -n 1 /raw`,
		"restored", "clone", "xfs", "raw"))

	n.Log("XFS grows too, on a disk that is a file")
	n.addClaim("xfs", "storageClassName: xfs, "+size)
	n.apply("{apiVersion: v1, kind: Pod, metadata: {name: grower}, spec: {%s}}", podSpec("sleep infinity", "xfs"))
	n.await("pvc/xfs", "jsonpath={.status.capacity.storage}=2Gi")
	require.Equal(n, "2.0G", n.run("df -h -t xfs --output=size | tail -n 1"))
	n.kubectl("", "delete", "pod/grower", "pvc/xfs", "pvc/raw", "pvc/clone", "pvc/restored", "volumesnapshot/data")
}
