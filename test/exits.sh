#!/usr/bin/env bash
# exits.sh STATUS COMMAND...: runs the command, and succeeds only if it exits with that status.
"${@:2}"
status=$?
[ "$status" = "$1" ] || { echo "exited with $status, not $1: ${*:2}" >&2; exit 1; }
