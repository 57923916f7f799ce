# The image for `assay api` and `assay worker`. Temporal's SDK needs glibc, which rules out Alpine.
FROM node:22.22.0-bookworm-slim AS build

WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=warn
COPY . .
# The image holds what the npm package holds.
RUN npm run build \
  && npm pack --ignore-scripts --loglevel=warn \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=warn \
  && tar -xzf assay-review-*.tgz \
  && mv node_modules package/

FROM node:22.22.0-bookworm-slim

RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /var/lib/assay \
  && ln -s /opt/assay-review/dist/cli.js /usr/local/bin/assay
COPY --from=build /source/package /opt/assay-review

ENV NODE_ENV=production ASSAY_HOME=/var/lib/assay ASSAY_CACHE=/var/lib/assay/programs ASSAY_HOST=0.0.0.0
USER node
EXPOSE 4180
ENTRYPOINT ["assay"]
CMD ["api"]
