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

build() {
    local base
    if ! buildah inspect --type image localhost/base >/dev/null 2>&1; then
        base=$(buildah from scratch)
        buildah add --quiet "$base" "$roots/base" /
        buildah commit --quiet --rm "$base" localhost/base
    fi
    buildah build --layers --pull-never --build-arg BASE=localhost/base --tag localhost/voxsync \
        --file "$roots/context/docker/Dockerfile" "$roots/context"
}

# words_of FIELD prints a list of the image's configuration.
words_of() {
    buildah inspect --type image --format "{{range .Docker.Config.$1}}{{.}} {{end}}" localhost/voxsync
}

in_container() {
    buildah run --network host --cap-drop all --volume "$roots/volume:/var/lib/voxsync" \
        --volume "$here:/checks:ro" "$container" -- "$@"
}

is_healthy() {
    in_container "${health_check[@]:1}" >/dev/null 2>&1
}

start_new_container() {
    local tries=60
    container=$(buildah from --pull-never localhost/voxsync)
    # As an engine does, a new volume starts as a copy of the image's folder.
    [[ -d $roots/volume ]] || cp -a "$(buildah mount "$container")/var/lib/voxsync" "$roots/volume"
    if is_healthy; then
        echo "The health check passes without a server." >&2
        return 1
    fi
    # shellcheck disable=SC2016
    in_container sh -c 'echo $$ >/tmp/pid && exec "$@"' sh "${command[@]}" &
    server=$!
    until is_healthy; do
        ((tries -= 1))
        sleep 1
    done
}

remove_container() {
    # shellcheck disable=SC2016
    in_container sh -c 'kill "$(cat /tmp/pid)"'
    wait "$server"
    buildah rm "$container" >/dev/null
}

# The image listens on every address, so it runs with a network of its own. Its processes end with this one.
if [[ ${2-} != built ]]; then
    build
    exec unshare --net --pid --fork --kill-child --mount-proc bash "$0" "$roots" built
fi
ip link set lo up
read -ra command <<<"$(words_of Cmd)"
read -ra health_check <<<"$(words_of Healthcheck.Test)"
rm -rf "$roots/volume"

start_new_container
[[ $(in_container id -u) == 7464 ]]
echo "It is healthy, and does not run as root."
in_container bash /checks/use.sh /usr/share/voxsync/web
remove_container

start_new_container
in_container voxsync call world count | grep -Eq '"total": ?2\b'
remove_container
[[ -z $(find "$roots/volume" ! -uid 7464) ]]
echo "The world is there in a new container on the same volume."
