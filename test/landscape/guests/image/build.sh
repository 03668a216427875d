#!/bin/sh
# Makes a bootable Debian disk for a shoot's node.
# usage: build.sh VARIANT FILES OUTPUT_DIR, where FILES holds the overlays of this directory
set -eu
variant=$1 files=$2 output=$3
root=$output/root

packages=linux-image-cloud-amd64,grub-pc-bin,systemd-sysv,systemd-resolved,dbus,udev,kmod,procps,iproute2,iptables
packages=$packages,e2fsprogs,ca-certificates,curl,qemu-guest-agent,containerd,containernetworking-plugins,busybox-static
# gardener-node-agent starts a unit that runs it, and tries for ever if that fails.
packages=$packages,logrotate
case $variant in
  netplan) overlay=cloud-init packages=$packages,initramfs-tools,zstd,cloud-init,netplan.io ;;
  # Without netplan, cloud-init writes systemd-networkd's files itself.
  networkd) overlay=cloud-init packages=$packages,initramfs-tools,zstd,cloud-init ;;
  ignition) overlay=ignition packages=$packages,dracut,dracut-network,zstd,ignition ;;
  *) echo "unknown variant $variant" >&2; exit 2 ;;
esac

mmdebstrap --variant=minbase --include="$packages" \
  --dpkgopt='force-unsafe-io' --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --essential-hook="sync-in '$files/common' /" --essential-hook="sync-in '$files/$overlay' /" \
  --essential-hook='ln -s /usr/bin/true "$1/usr/sbin/setfiles"' \
  --chrooted-customize-hook='sh /root/finish.sh' \
  trixie "$root"

# GRUB's first sector loads the rest from the gap before the partition, so no loop device is needed.
disk=$output/disk.raw
truncate --size=6G "$disk"
echo 'start=2048, type=83, bootable' | sfdisk --quiet "$disk"
dd if="$root/usr/lib/grub/i386-pc/boot.img" of="$disk" bs=440 count=1 conv=notrunc status=none
dd if="$root/boot/grub/core.img" of="$disk" bs=512 seek=1 conv=notrunc status=none
mke2fs -q -t ext4 -L root -E offset=1048576 -d "$root" "$disk" 6143M

cp "$root/usr/bin/busybox" "$output/busybox"
rm -rf "$root"
