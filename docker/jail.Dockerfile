# What a reviewer finds in the Docker jail. Assay brings its own programs when a jail starts.
# It sets up npm and pip projects, native modules included.
# To add a toolchain or a linter, build on this image and name yours in ASSAY_JAIL_IMAGE.
FROM node:22.22.0-bookworm-slim

RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    ca-certificates curl g++ git jq make procps python3 python3-dev python3-pip python3-venv ripgrep \
  && rm -rf /var/lib/apt/lists/* \
  && groupadd --gid 65432 reviewer \
  && useradd --uid 65432 --gid 65432 --no-log-init --create-home --shell /bin/bash reviewer

USER 65432:65432
