#!/usr/bin/env bash
# use.sh WEB_FOLDER tries the server that `voxsync` finds by itself, and leaves the document `trial`.
# It needs nothing that a bare root lacks: installing curl could hide a missing dependency.
set -euo pipefail

web=$1
url=$(grep -o 'http://[^"]*' "${VOXSYNC_DATA:-/var/lib/voxsync}/client.json")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
touch nothing

# ask METHOD PATH BODY_FILE prints the body of the reply, which must be a success.
ask() {
    local address=${url#http://} line length=0
    exec 3<>"/dev/tcp/${address/://}"
    printf '%s\r\n' "$1 $2 HTTP/1.1" "Host: $address" "Connection: close" "Authorization: Bearer ${tokens[ada]}" \
        "Content-Length: $(wc -c <"$3")" "" >&3
    cat "$3" >&3
    read -r line <&3
    [[ $line == "HTTP/1.1 200"* ]] || { echo "$1 $2: $line" >&2 && return 1; }
    while read -r line <&3 && [[ $line != $'\r' ]]; do
        [[ ${line,,} != content-length:* ]] || length=${line//[^0-9]/}
    done
    head -c "$length" <&3
    exec 3<&-
}

# soon COMMAND... repeats it until it succeeds, for a minute at most.
soon() {
    local tries=600
    until "$@"; do
        ((tries -= 1))
        sleep 0.1
    done
}

declare -A tokens=([ada]=$(voxsyncd token --user ada --role admin) [bob]=$(voxsyncd token --user bob --role editor))

as() {
    VOXSYNC_URL=$url VOXSYNC_TOKEN=${tokens[$1]} voxsync "${@:2}"
}

ask GET / nothing >page
grep -q 'editor\.js' page
mapfile -t files < <(find "$web" -type f ! -name '*.gz' -printf '%P\n')
for file in "${files[@]}" editor.js sdk/voxsync.js sdk/voxsync.wasm; do
    ask GET "/$file" nothing | cmp - "$web/$file"
done
echo "It serves the editor: ${#files[@]} files."

voxsync create trial --preset classic >/dev/null
watchers=()
for user in ada bob; do
    VOXSYNC_URL=$url VOXSYNC_TOKEN=${tokens[$user]} voxsync watch trial >$user.saw 2>$user.said &
    watchers+=($!)
done
trap 'kill "${watchers[@]}"; rm -r "$scratch"' EXIT
soon grep -qs watching ada.said
soon grep -qs watching bob.said
echo '["ground",1,2,3,7,0]' | as ada submit trial >/dev/null
echo '["ground",4,5,6,8,0]' | as bob submit trial >/dev/null
soon grep -q 4,5,6,8,0 ada.saw
soon grep -q 4,5,6,8,0 bob.saw
grep -q 1,2,3,7,0 bob.saw
cmp ada.saw bob.saw
as bob call trial count | grep -Eq '"total": ?2\b'
echo "It syncs two peers."

for format in vox schem mca; do
    ask GET "/v1/docs/trial/export?format=$format" nothing >"file.$format"
    ask PUT "/v1/docs/copy-$format/import?format=$format" "file.$format" >/dev/null
    voxsync call "copy-$format" count | grep -Eq '"total": ?2\b'
done
echo "It exports and imports over HTTP."
