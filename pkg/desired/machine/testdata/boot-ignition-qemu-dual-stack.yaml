10-kubevirt-default.network: |
  [Match]
  MACAddress=02:fd:ed:e8:94:3b
  Type=ether

  [Link]
  RequiredForOnline=true

  [Network]
  DHCP=yes
  LinkLocalAddressing=ipv6
  IPv6AcceptRA=true

  [DHCPv4]
  ClientIdentifier=mac
  UseMTU=true
  UseDNS=true
  UseDomains=false
userdata: |
  #!/bin/sh
  join abcdef.0123456789abcdef
---
kubevirt.io/ignitiondata: '{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/etc/hostname","mode":420,"overwrite":true,"contents":{"source":"data:,vm%0A"}}],"links":[{"path":"/etc/systemd/system/multi-user.target.wants/kubevirt-network.service","target":"/etc/systemd/system/kubevirt-network.service","overwrite":true},{"path":"/etc/systemd/system/multi-user.target.wants/kubevirt-user-data.service","target":"/etc/systemd/system/kubevirt-user-data.service","overwrite":true}]},"systemd":{"units":[{"name":"kubevirt-network.service","contents":"[Unit]\nDescription=Install
  the network settings from KubeVirt\nDefaultDependencies=no\nRequiresMountsFor=/run/kubevirt/boot\nAfter=local-fs.target\nWants=network-pre.target\nBefore=network-pre.target\n\n[Service]\nType=oneshot\nExecStart=/bin/sh
  -c ''install -m 0644 -D -t /etc/systemd/network /run/kubevirt/boot/*.network''\n\n[Install]\nWantedBy=multi-user.target\n"},{"name":"kubevirt-user-data.service","contents":"[Unit]\nDescription=Run
  the user data from KubeVirt, until it has succeeded once\nRequiresMountsFor=/run/kubevirt/boot\nWants=network-online.target\nAfter=network-online.target\n\n[Service]\nType=oneshot\nRestart=on-failure\nRestartSec=10\nStateDirectory=kubevirt\nStateDirectoryMode=0700\nStandardOutput=journal+console\n#
  Skipped by a Condition in [Unit], this service would leave the disk mounted.\nExecCondition=test
  ! -e /var/lib/kubevirt/user-data.done\nExecStartPre=install -m 0700 /run/kubevirt/boot/userdata
  /var/lib/kubevirt/user-data\nExecStart=/var/lib/kubevirt/user-data\nExecStartPost=touch
  /var/lib/kubevirt/user-data.done\nExecStopPost=rm -f /var/lib/kubevirt/user-data\n\n[Install]\nWantedBy=multi-user.target\n"},{"name":"run-kubevirt-boot.mount","contents":"[Unit]\nDescription=Network
  settings and user data from KubeVirt\nDefaultDependencies=no\nStopWhenUnneeded=yes\n\n[Mount]\nWhat=/dev/disk/by-label/kubevirtboot\nWhere=/run/kubevirt/boot\nType=iso9660\nOptions=ro\nDirectoryMode=0700\n"}]}}'
kubevirt.io/placePCIDevicesOnRootComplex: "true"
kubevirt.provider.extensions.gardener.cloud/ip-families: IPv4,IPv6
---
- dataVolume:
    name: vm-root-disk
  name: root-disk
- name: cloud-init
  secret:
    secretName: vm-cloud-init
    volumeLabel: kubevirtboot
---
- bridge: {}
  macAddress: 02:fd:ed:e8:94:3b
  name: default
