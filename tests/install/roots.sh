# shellcheck shell=bash
# Bare Debian roots, and running commands in them.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
roots=$(realpath -m "${VOXSYNC_ROOTS:-$project/build-roots}")

# A minimal Debian that trusts the certificates that this machine's admin has added.
make_base() {
    [[ -d $roots/base ]] && return
    rm -rf "$roots/unfinished"
    debootstrap --variant=minbase "${VOXSYNC_SUITE:-bookworm}" "$roots/unfinished" >/dev/null
    mkdir -p "$roots/unfinished/usr/local/share"
    cp -RL /usr/local/share/ca-certificates "$roots/unfinished/usr/local/share/"
    mv "$roots/unfinished" "$roots/base"
}

# new_root NAME
new_root() {
    make_base
    rm -rf "${roots:?}/$1"
    cp -a "$roots/base" "$roots/$1"
}

# inside NAME COMMAND... Its mounts and processes are in namespaces that end with it.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child bash -euc '
        mount --bind "$1" "$1"
        cd "$1"
        mount -t proc proc proc
        mount -t sysfs -o ro sysfs sys
        mount --rbind /dev dev
        pivot_root . mnt
        umount --lazy /mnt
        env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "${@:2}" &
        wait $!' inside "$roots/$1" "${@:2}"
}

# install_in NAME PACKAGE...
install_in() {
    inside "$1" apt-get -qq update
    inside "$1" apt-get -qq install --no-install-recommends "${@:2}" >/dev/null
}
