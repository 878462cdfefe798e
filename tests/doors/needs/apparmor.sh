# shellcheck shell=bash
# AppArmor 4's parser, as Ubuntu 24.04 has, with the C library that it needs.
from_debian debian-archive-keyring
from_debian_13 apparmor libc6

mkdir bin
libraries=$(dirname root/usr/lib/*/libc.so.6)
cat >bin/apparmor_parser <<END
#!/bin/sh
exec "$PWD/$(echo "$libraries"/ld-linux*)" --library-path "$PWD/$libraries" "$PWD/root/usr/sbin/apparmor_parser" \\
    --config-file /dev/null --base "$PWD/root/etc/apparmor.d" "\$@"
END
chmod +x bin/apparmor_parser
