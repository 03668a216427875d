networkdata: |-
  {
    "links": [
      {
        "id": "default",
        "type": "phy",
        "ethernet_mac_address": "02:fd:ed:e8:94:3b",
        "mtu": 1400
      },
      {
        "id": "net1",
        "type": "phy",
        "ethernet_mac_address": "02:3f:53:88:60:56",
        "mtu": 9000
      },
      {
        "id": "net2",
        "type": "phy",
        "ethernet_mac_address": "02:1f:e7:fa:be:43"
      }
    ],
    "networks": [
      {
        "id": "default",
        "link": "default",
        "type": "ipv4",
        "ip_address": "10.244.20.10",
        "netmask": "255.255.255.0",
        "routes": [
          {
            "network": "0.0.0.0",
            "netmask": "0.0.0.0",
            "gateway": "10.244.20.1"
          },
          {
            "network": "10.30.0.0",
            "netmask": "255.255.0.0",
            "gateway": "10.244.20.254"
          }
        ],
        "dns_nameservers": [
          "10.244.20.2"
        ],
        "dns_search": [
          "example.com"
        ]
      },
      {
        "id": "net2",
        "link": "net2",
        "type": "ipv6",
        "ip_address": "fd00::1",
        "netmask": "ffff:ffff:ffff:ffff::",
        "routes": [
          {
            "network": "fd01::",
            "netmask": "ffff:ffff:ffff:ffff::",
            "gateway": "fe80::1"
          },
          {
            "network": "fd02::",
            "netmask": "ffff:ffff:ffff:ffff::",
            "gateway": "::"
          }
        ]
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
  macAddress: 02:fd:ed:e8:94:3b
  name: default
- macAddress: 02:3f:53:88:60:56
  name: net1
  sriov: {}
- bridge: {}
  macAddress: 02:1f:e7:fa:be:43
  name: net2
