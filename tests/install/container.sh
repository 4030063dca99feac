#!/usr/bin/env bash
# container.sh COMMAND HEALTH_CHECK SCRIPT does an engine's part, inside a container of image.sh.
set -euo pipefail

read -ra command <<<"$1"
read -ra health_check <<<"${2#CMD }"
((EUID == 7464))
if "${health_check[@]}" 2>/dev/null; then
    echo "The health check passes without a server." >&2
    exit 1
fi

"${command[@]}" &
server=$!
trap 'kill $server' EXIT
tries=60
until "${health_check[@]}"; do
    ((tries -= 1))
    sleep 1
done
echo "It is healthy, as user $EUID."
bash -euo pipefail -c "$3"
trap - EXIT
kill $server
wait $server
