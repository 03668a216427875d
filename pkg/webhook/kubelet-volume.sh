#!/usr/bin/env bash
# Formats and mounts the kubelet's data volume. gardener-node-agent then finds the label, and leaves the disks alone.
set -euo pipefail
serial=$1 label=KUBEDEV directory=/var/lib/kubelet

udevadm settle || true
# Some buses cut a serial after 20 characters.
disk=$(lsblk --nodeps --noheadings --output PATH,SERIAL | awk -v serial="$serial" 'substr($2, 1, 20) == serial "" {print $1}')
if [ ! -b "$disk" ]; then
  echo "The kubelet's data volume must be the one disk with the serial $serial, but found: ${disk:-none}" >&2
  exit 1
fi
if ! blkid --probe "$disk" >/dev/null; then
  mkfs.ext4 -q -L "$label" -O quota -E quotatype=usrquota:grpquota:prjquota "$disk"
fi
if ! mountpoint -q "$directory"; then
  # Other extensions may have put files there already.
  staging=$(mktemp -d)
  mkdir -p "$directory"
  mount "$disk" "$staging"
  cp -a "$directory/." "$staging"
  umount "$staging"
  rmdir "$staging"
  mount -o defaults,prjquota,errors=remount-ro "$disk" "$directory"
fi
