#!/bin/sh
# Creates TEMPORAL_NAMESPACE on the server at TEMPORAL_ADDRESS, whose port opens before it can answer.
set -eu

namespace() {
  temporal operator namespace "$@" --namespace "$TEMPORAL_NAMESPACE" --address "$TEMPORAL_ADDRESS"
}

for _ in $(seq 60); do
  if namespace describe > /dev/null 2>&1 || namespace create --retention 168h; then exit 0; fi
  sleep 2
done
echo "The namespace $TEMPORAL_NAMESPACE could not be created at $TEMPORAL_ADDRESS." >&2
exit 1
