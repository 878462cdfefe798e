# shellcheck shell=bash
# A kernel whose AppArmor knows user namespaces, and enough of a system to run a command on it.
from_debian cpio debian-archive-keyring qemu-system-x86
from_debian_13 apparmor bash busybox-static libc6 libgcc-s1 libtinfo6 '?reverse-depends(?exact-name(linux-image-cloud-amd64))'
mv root/boot/vmlinuz-* kernel
rm -r root/boot root/usr/lib/modules root/usr/share/{doc,locale,man}
