networkdata: |-
  {
    "links": [
      {
        "id": "default",
        "type": "phy",
        "ethernet_mac_address": "02:fd:ed:e8:94:3b",
        "mtu": 1400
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
          "10.244.20.2",
          "fd00:20::2"
        ],
        "dns_search": [
          "example.com"
        ]
      },
      {
        "id": "default-ipv6",
        "link": "default",
        "type": "ipv6",
        "ip_address": "fd00:20::10",
        "netmask": "ffff:ffff:ffff:ffff::",
        "routes": [
          {
            "network": "::",
            "netmask": "::",
            "gateway": "fd00:20::1"
          },
          {
            "network": "fd00:99::",
            "netmask": "ffff:ffff:ffff:ffff::",
            "gateway": "fd00:20::fffe"
          }
        ]
      }
    ]
  }
userdata: |
  #!/bin/sh
  join abcdef.0123456789abcdef
---
kubevirt.provider.extensions.gardener.cloud/ip-families: IPv4,IPv6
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
