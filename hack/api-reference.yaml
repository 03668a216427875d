# The configuration of crd-ref-docs, which writes docs/usage/api.md.
processor:
  ignoreFields: [TypeMeta$]
render:
  kubernetesVersion: "1.34"
  knownTypes:
  - {name: ClientConnectionConfiguration, package: k8s.io/component-base/config/v1alpha1, link: 'https://pkg.go.dev/k8s.io/component-base/config/v1alpha1#ClientConnectionConfiguration'}
  - {name: HealthCheckConfig, package: github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1, link: 'https://pkg.go.dev/github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1#HealthCheckConfig'}
  - {name: Capabilities, package: github.com/gardener/gardener/pkg/apis/core/v1beta1, link: 'https://pkg.go.dev/github.com/gardener/gardener/pkg/apis/core/v1beta1#Capabilities'}
  - {name: NodeTemplate, package: github.com/gardener/gardener/pkg/apis/extensions/v1alpha1, link: 'https://pkg.go.dev/github.com/gardener/gardener/pkg/apis/extensions/v1alpha1#NodeTemplate'}
  - {name: DataVolume, package: kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1, link: 'https://pkg.go.dev/kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1#DataVolume'}
  - {name: Bootloader, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#Bootloader'}
  - {name: CPU, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#CPU'}
  - {name: Disk, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#Disk'}
  - {name: DiskIOThreads, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#DiskIOThreads'}
  - {name: IOThreadsPolicy, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#IOThreadsPolicy'}
  - {name: LaunchSecurity, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#LaunchSecurity'}
  - {name: Memory, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#Memory'}
  - {name: Rng, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#Rng'}
  - {name: TPMDevice, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#TPMDevice'}
  - {name: VirtualMachineSpec, package: kubevirt.io/api/core/v1, link: 'https://pkg.go.dev/kubevirt.io/api/core/v1#VirtualMachineSpec'}
