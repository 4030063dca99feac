#!/usr/bin/env bash
# What an admin does with the .deb. run.sh boots a root of its own that has it, and systemd runs this.
set -Eeuo pipefail
exec >/srv/service.log 2>&1
trap 'echo "failed in line $LINENO: $BASH_COMMAND"; journalctl --no-pager --unit voxsyncd --lines 40' ERR

main_pid() {
    systemctl show --value --property MainPID voxsyncd
}

# certify NAME
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" \
        -addext subjectAltName=DNS:localhost -keyout /root/privkey.pem -out /root/fullchain.pem 2>/dev/null
    install -m 640 -g voxsync /root/{fullchain,privkey}.pem /etc/voxsync/
}

get_editor_over_tls() {
    curl -fsS --retry 5 --retry-all-errors --cacert /root/fullchain.pem https://localhost/ | grep 'editor\.js' >/dev/null
}

has_world() {
    voxsync call trial count | grep -Eq '"total": ?2\b'
}

systemctl start multi-user.target
systemctl is-active --quiet voxsyncd
[[ $(stat -c %U "/proc/$(main_pid)") == voxsync ]]
echo "The service starts at boot, as its own user."
[[ -z $(systemd-analyze verify --man=no voxsyncd.service 2>&1) ]]
systemd-analyze security --offline=yes --threshold=20 /usr/lib/systemd/system/voxsyncd.service | tail -n 1

# From here on, a call that the filter denies is fatal and cannot go unnoticed.
mkdir /etc/systemd/system/voxsyncd.service.d
printf '[Service]\nSystemCallErrorNumber=kill\nRestart=no\n' >/etc/systemd/system/voxsyncd.service.d/strict.conf
systemctl daemon-reload
systemctl restart voxsyncd
grep -q '^Seccomp:.2' "/proc/$(main_pid)/status"
bash /srv/checks/use.sh /usr/share/voxsync/web
voxsync status >/dev/null
voxsync snapshot create trial first >/dev/null
voxsync fork trial twin >/dev/null
voxsync delete twin >/dev/null
voxsync purge twin >/dev/null
voxsync backup /var/backups/voxsync/daily >/dev/null
[[ $(voxsync backup /tmp/vanishing 2>&1 || true) == *Read-only* ]]
VOXSYNC_TOKEN=$(voxsyncd token --user ada --role viewer) runuser -u nobody voxsync info trial >/dev/null
echo "It backs up, and other users reach it with a token."

certify first
sed -i 's/^#VOXSYNC_/VOXSYNC_/' /etc/voxsync/voxsyncd.env
systemctl restart voxsyncd
get_editor_over_tls
pid=$(main_pid)
certify renewed
systemctl reload voxsyncd
get_editor_over_tls
has_world
[[ $(main_pid) == "$pid" ]]
echo "It serves TLS on port 443, and a reload brings a renewed certificate."

dpkg --install /srv/voxsync.deb >/dev/null
[[ $(main_pid) != "$pid" ]]
get_editor_over_tls
has_world
echo "An upgrade restarts it, with its settings."

systemctl stop voxsyncd
[[ $(systemctl show --value --property Result voxsyncd) == success ]]
voxsyncd rotate >/dev/null
voxsyncd fsck --repair >/dev/null
voxsyncd inspect /var/lib/voxsync >/dev/null
[[ -z $(find /var/lib/voxsync /var/backups/voxsync ! -user voxsync -o -perm /077) ]]
echo "Root's commands leave no file that is not private to the service."

systemctl start voxsyncd
pid=$(main_pid)
dpkg --purge voxsync >/dev/null
[[ ! -e /proc/$pid && ! -e /etc/voxsync/voxsyncd.env && -e /var/backups/voxsync/daily/index.sqlite ]]
dpkg --install /srv/voxsync.deb >/dev/null
has_world
echo "The worlds outlast a purge, and installing starts the service."
touch /srv/service.passed
