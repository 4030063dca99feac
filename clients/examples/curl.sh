#!/bin/sh
# Creates a textured world, edits it and reads it back, with nothing but curl.
#
#   export VOXSYNC_TOKEN=$(voxsyncd token --user ada --role admin)
#   sh curl.sh atlas.png [DOCUMENT]
set -eu

atlas=${1:?usage: curl.sh ATLAS [DOCUMENT]}
document=${VOXSYNC_URL:-http://127.0.0.1:7464}/v1/docs/${2:-curl-world}
token=${VOXSYNC_TOKEN:?needs the token of an admin}

# Prints the reply as one line of JSON. A refusal goes to standard error, and ends the script.
ask() {
    path=$1
    shift
    if reply=$(curl -sS --fail-with-body --oauth2-bearer "$token" "$@" --url "$document/$path"); then
        printf '%s\n' "$reply"
    else
        printf '%s\n' "$reply" >&2
        exit 1
    fi
}

ask create -X POST

asset=$(ask assets -X PUT --data-binary "@$atlas")
printf '%s\n' "$asset"
hash=$(printf '%s' "$asset" | sed 's/.*"hash":"\([0-9a-f]*\)".*/\1/')

ask submit --data-binary @- <<END
{"commands": [
  {"action": "blockset-added", "blockset": {"id": "terrain", "asset": "$hash", "tileSize": 16}},
  {"action": "added", "layerId": "ground", "metadata": {"name": "Ground"}},
  ["ground", 0,0,0, 1,0, 1,0,0, 1,0]
]}
END

ask read -d '{"min": {"x": 0, "y": 0, "z": 0}, "max": {"x": 16, "y": 16, "z": 16}}'
