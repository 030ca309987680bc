#!/bin/sh
# Sets up a guest as Debian sets up a host, then runs the commands that check_examples.py gave it.
# They change the kernel that they run on: use only in a guest.
[ -f /files/commands.sh ] || exit 1
mkdir -p /boot /root /home/user
mv /files/vmlinuz "/boot/vmlinuz-$(uname -r)"
mv /files/dbgidx /bin
ip link set lo up
chmod 1777 /tmp
sysctl -qw fs.protected_regular=2

# Root has a home, and so a default cache, of its own.
printf '%s\n' '#!/bin/sh' 'HOME=/root exec "$@"' >/bin/sudo
chmod +x /bin/sudo
cd /home/user && tar xf /files/home.tar && HOME=$PWD sh /files/commands.sh </dev/null
