# Runs once in the new system, and leaves it as a published image is before its first boot.
set -eu
systemctl enable systemd-networkd systemd-resolved
systemctl mask apt-daily.timer apt-daily-upgrade.timer logrotate.timer getty@tty1.service
ln -sf /run/systemd/resolve/stub-resolv.conf /etc/resolv.conf
echo 'LABEL=root / ext4 defaults 0 0' > /etc/fstab
touch /etc/environment
mkdir -p /opt/cni /boot/grub
ln -s /usr/lib/cni /opt/cni/bin
# The operating system's extension writes it.
rm -f /etc/containerd/config.toml

# In software emulation, every process that starts counts. A node rebuilds its trust store before the kubelet starts,
# which takes minutes for Debian's public authorities, and systemd runs all generators at every reload.
sed -i '/ISRG_Root_X1/!s/^mozilla/!mozilla/' /etc/ca-certificates.conf
update-ca-certificates --fresh > /dev/null
find /usr/lib/systemd/system-generators -name 'systemd-*' ! -name '*-fstab-*' ! -name '*-getty-*' -delete

# QEMU keeps translated code by its address, so with random addresses it translates the libraries anew for every process.
arguments='root=LABEL=root rw console=ttyS0 mitigations=off norandmaps'
arguments="$arguments systemd.default_timeout_start_sec=600 systemd.default_device_timeout_sec=600"
if [ -x /usr/bin/ignition-validate ]; then
  arguments="$arguments ignition.firstboot=1 ignition.platform.id=qemu"
  systemctl enable ignition-once.service
fi
printf 'linux /vmlinuz %s\ninitrd /initrd.img\nboot\n' "$arguments" > /boot/grub/grub.cfg
grub-mkimage --format=i386-pc --prefix='(hd0,msdos1)/boot/grub' --output=/boot/grub/core.img biosdisk part_msdos ext2 linux normal boot

rm -f /etc/hostname /var/lib/dbus/machine-id /root/finish.sh
