#!/bin/bash
# The first process of the machine that `run` boots.
set -eu
export PATH=/usr/bin:/usr/sbin
if [[ $# == 0 ]]; then
    # The kernel's first root cannot be mounted on as a real one can.
    busybox mkdir /real
    busybox mount -t tmpfs -o mode=755,size=90% none /real
    busybox cp -a /bin /etc /init /lib /lib64 /package /sbin /usr /real
    exec busybox switch_root /real /init again
fi
/usr/bin/busybox --install -s /usr/bin
trap 'dmesg | grep DENIED | tail -n 20; poweroff -f' EXIT
mkdir -p /proc /sys /dev /tmp /home/user/work /var/cache/apparmor
mount -t proc none /proc
mount -t sysfs none /sys
mount -t securityfs none /sys/kernel/security
mount -t devtmpfs none /dev
mkdir /dev/pts /dev/shm
mount -t devpts none /dev/pts
chmod 1777 /tmp /dev/shm
ip link set lo up
printf 'root:x:0:0::/:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\n' >/etc/passwd
chown -R 1000:1000 /home/user

# expect WANTED SCRIPT: as an ordinary user, whom this profile refuses user namespaces as Ubuntu's kernel does.
apparmor_parser --replace <<'END'
abi <abi/4.0>,
profile restricted flags=(attach_disconnected, mediate_deleted) {
  /{,**} mrwlk,
  /** pix,
  network, ptrace, signal, unix,
}
END
expect() {
    local found
    found=$(su user -c "cd ~/work && aa-exec --profile restricted -- bash -c ${2@Q}" 2>&1) || true
    [[ $found == *"$1"* ]] || { printf 'FAILED: %s\nwanted: %s\nfound: %s\n' "$2" "$1" "$found"; exit 1; }
    echo "ok: $2 -> $1"
}
shell() { echo "palisade tool call shell --sandbox full '{\"command\": \"$1\"}'"; }

cp -a /package/usr /
expect '"level":"basic"' 'palisade doctor --json'

/package/DEBIAN/postinst configure
expect '"level":"full"' 'palisade doctor --json'
expect 'lets the launcher use user namespaces, and refuses them to commands' 'palisade doctor'
expect 'palisade-command//&palisade-launcher (enforce)' "$(shell 'cat /proc/self/attr/current')"
expect 'restricted (enforce)' "$(shell 'cat /proc/self/attr/current' | sed s/full/basic/)"
expect 'Permission denied' "$(shell 'unshare --user true')"
# A command gains nothing by starting the launcher itself.
expect '"level":"basic"' "$(shell 'PALISADE_HOME=/home/user/work/inner palisade doctor --json')"
expect 'moved' "$(shell 'mkdir a b; echo moved >a/f; mv a/f b; ln b/f g; cat g')"
expect 'served' "$(shell 'echo served >page; httpd -p 127.0.0.1:8123; wget -q -Y off -O - http://127.0.0.1:8123/page')"
expect 'hidden' "echo KEY=1 >.env; $(shell 'grep -q KEY .env || echo hid\"\"den')"
expect '"level":"basic"' 'cp /usr/bin/palisade ~/copy && ~/copy doctor --json'
echo 'all passed'
