networkdata: |-
  {
    "links": [
      {
        "id": "default",
        "type": "phy",
        "name": "enp1s0"
      }
    ],
    "networks": [
      {
        "id": "default",
        "link": "default",
        "type": "ipv4_dhcp"
      }
    ]
  }
userdata: |
  #!/bin/sh
  join abcdef.0123456789abcdef
---
null
---
- dataVolume:
    name: vm-root-disk
  name: root-disk
- cloudInitConfigDrive:
    networkDataSecretRef:
      name: vm-cloud-init
    secretRef:
      name: vm-cloud-init
  name: cloud-init
---
- bridge: {}
  name: default
  pciAddress: "0000:01:00.0"
