#!/usr/bin/env bash
# image.sh ROOTS builds the image of ROOTS/context on ROOTS/base with buildah, which needs no engine, and
# runs the image's own command and health check as its own user.
set -euo pipefail

roots=$1
here=$(dirname "$0")
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker

buildah() {
    command buildah --root "$roots/images" --runroot "$roots/images-run" \
        --storage-driver "${STORAGE_DRIVER:-vfs}" "$@"
}

# words_of FIELD prints a list of the image's configuration.
words_of() {
    buildah inspect --type image --format "{{range .Docker.Config.$1}}{{.}} {{end}}" localhost/voxsync
}

# with_new_container SCRIPT runs that beside the server, as `docker exec` would.
with_new_container() {
    local container
    container=$(buildah from --pull-never localhost/voxsync)
    # As with an engine, a new volume starts as a copy of the image's folder.
    [[ -d $roots/volume ]] || cp -a "$(buildah mount "$container")/var/lib/voxsync" "$roots/volume"
    buildah run --network host --cap-drop all --volume "$roots/volume:/var/lib/voxsync" \
        --volume "$here:/checks:ro" "$container" -- \
        bash /checks/container.sh "$(words_of Cmd)" "$(words_of Healthcheck.Test)" "$1"
    buildah rm "$container" >/dev/null
}

if [[ ${2-} != built ]]; then
    if ! buildah inspect --type image localhost/base >/dev/null 2>&1; then
        base=$(buildah from scratch)
        buildah add --quiet "$base" "$roots/base" /
        buildah commit --quiet --rm "$base" localhost/base
    fi
    buildah build --layers --pull-never --build-arg BASE=localhost/base --tag localhost/voxsync \
        --file "$roots/context/docker/Dockerfile" "$roots/context"
    # The image listens on every address, so it gets a network of its own.
    exec unshare --net bash "$0" "$roots" built
fi

ip link set lo up
rm -rf "$roots/volume"
with_new_container 'bash /checks/use.sh /usr/share/voxsync/web'
with_new_container 'voxsync call trial count | grep -E "total.: ?2\b"'
[[ -z $(find "$roots/volume" ! -uid 7464) ]]
echo "The world is there in a new container on the same volume."
