#!/usr/bin/env bash
# serve.sh PREFIX COMMAND... starts a server with that command, on a scratch folder and a free port,
# and has use.sh try it with the programs and web files of PREFIX, once it has printed $READY.
set -euo pipefail

scratch=$(mktemp -d)
export PATH=$1/bin:$PATH VOXSYNC_DATA=$scratch/data
VOXSYNC_LISTEN=127.0.0.1:0 "${@:2}" >"$scratch/log" 2>&1 &
server=$!
trap 'kill $server; wait; cat "$scratch/log"; rm -r "$scratch"' EXIT
until grep -qs "${READY:-listening on}" "$scratch/log"; do
    kill -0 $server
    sleep 0.1
done
bash "$(dirname "$0")/use.sh" "$1/share/voxsync/web"
kill $server
wait $server
trap 'rm -r "$scratch"' EXIT
