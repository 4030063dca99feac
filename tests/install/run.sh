#!/usr/bin/env bash
# Tries each way of installing on the last commit, in bare Debian roots. docs/install.md describes it.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/install/roots.sh
. "$here/roots.sh"

# It has git, and whatever ./dev has installed in earlier steps. Each call makes a fresh clone.
clone_in_source_root() {
    if [[ ! -x $roots/source/usr/bin/git ]]; then
        new_root source
        install_in source git
    fi
    rm -rf "$roots"/source/{srv/voxsync.git,root/voxsync}
    git clone --quiet --bare "$project" "$roots/source/srv/voxsync.git"
    inside source git clone --quiet file:///srv/voxsync.git /root/voxsync
    cp -rT "$here" "$roots/source/srv/checks"
}

step_source() {
    clone_in_source_root
    inside source env READY="#invite=" bash /srv/checks/serve.sh /root/voxsync/build /root/voxsync/dev serve
    inside source cmake --install /root/voxsync/build --prefix /opt/first >/dev/null
    rm -rf "$roots"/source/{opt/moved,root/voxsync}
    mv "$roots/source/opt/first" "$roots/source/opt/moved"
    inside source bash /srv/checks/serve.sh /opt/moved voxsyncd
}

step_deb() {
    local deb=${VOXSYNC_DEB-} keep_unit=()
    if [[ -z $deb ]]; then
        clone_in_source_root
        deb=$roots/source$(inside source /root/voxsync/dev package)
    fi
    new_root deb
    cp "$deb" "$roots/deb/srv/voxsync.deb"
    cp -r "$here" "$roots/deb/srv/checks"
    install_in deb /srv/voxsync.deb
    inside deb bash /srv/checks/serve.sh /usr voxsyncd
    install_in deb systemd openssl curl
    [[ -d /run/systemd/system ]] || keep_unit=(--keep-unit)
    unshare --mount systemd-nspawn --quiet --directory "$roots/deb" --private-network --register=no \
        "${keep_unit[@]}" --console=pipe --boot -- systemd.wants=multi-user.target systemd.show_status=no \
        systemd.run=/srv/checks/service.sh </dev/null || true
    cat "$roots/deb/srv/service.log"
    [[ -e $roots/deb/srv/service.passed ]]
}

step_image() {
    make_base
    rm -rf "$roots/context"
    git clone --quiet "$project" "$roots/context"
    unshare --mount bash "$here/image.sh" "$roots"
}

step_ci() {
    local beside
    clone_in_source_root
    # Test vectors and the corpus, for those who have them.
    for beside in vectors corpus; do
        if [[ -d $project/../shared/$beside ]]; then
            mkdir -p "$roots/source/root/shared"
            cp -auL "$project/../shared/$beside" "$roots/source/root/shared/"
        fi
    done
    inside source bash /root/voxsync/.ci/run
}

if ((EUID != 0)) || [[ ! " $*" =~ ^( (source|deb|image|ci))+$ ]]; then
    echo "usage, as root: $0 source|deb|image|ci..." >&2
    exit 2
fi
mkdir -p "$roots"
for step; do
    "step_$step"
    echo "$step: passed"
done
