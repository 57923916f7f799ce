# Copy .env.example to .env, fill it in, and run: docker compose up --build --detach --wait
# See docs/guides/run-the-service.md.
name: assay

x-assay: &assay
  build:
    context: .
    dockerfile: docker/service.Dockerfile
  restart: unless-stopped
  init: true
  networks: [default, backend]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false

x-assay-settings: &assay-settings
  DATABASE_URL: postgres://assay:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/assay
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: assay
  ASSAY_MASTER_KEY: ${ASSAY_MASTER_KEY:?set it in .env}
  ASSAY_PORT: 4180
  ASSAY_PUBLIC_URL: ${ASSAY_PUBLIC_URL:-http://127.0.0.1:${ASSAY_PORT:-4180}}
  ASSAY_OIDC_ISSUER: ${ASSAY_OIDC_ISSUER:-}
  ASSAY_OIDC_CLIENT_ID: ${ASSAY_OIDC_CLIENT_ID:-}
  ASSAY_OIDC_CLIENT_SECRET: ${ASSAY_OIDC_CLIENT_SECRET:-}
  ASSAY_OIDC_DOMAINS: ${ASSAY_OIDC_DOMAINS:-}
  ASSAY_OIDC_GROUPS: ${ASSAY_OIDC_GROUPS:-}
  ASSAY_OIDC_GROUPS_CLAIM: ${ASSAY_OIDC_GROUPS_CLAIM:-}
  ASSAY_OIDC_TRUST_EMAIL: ${ASSAY_OIDC_TRUST_EMAIL:-}
  ASSAY_OIDC_SCOPES: ${ASSAY_OIDC_SCOPES:-}
  ASSAY_TEMPORAL_UI_UPSTREAM: http://temporal-ui:8080

x-assay-ready: &assay-ready
  test: [CMD, node, -e, "fetch('http://127.0.0.1:4180/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
  interval: 10s
  timeout: 10s
  start_period: 2m

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:5
  networks: [backend]
  volumes: ["./docker/temporal:/assay:ro"]

services:
  postgres:
    image: postgres:16.11
    restart: unless-stopped
    networks: [backend]
    # Temporal's pools alone can pass the default of 100.
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which stays closed while the first start sets the database up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, assay]
      interval: 5s
      retries: 30

  temporal-schema:
    <<: *temporal-tools
    entrypoint: [/bin/sh, /assay/set-up-schema.sh]
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    networks: [backend]
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: assay
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?set it in .env}
      BIND_ON_IP: 0.0.0.0
      # Fixed for good at the first start.
      NUM_HISTORY_SHARDS: 64
      DYNAMIC_CONFIG_FILE_PATH: /assay/dynamic-config.yaml
      LOG_LEVEL: warn
    volumes: ["./docker/temporal:/assay:ro"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      retries: 60
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    entrypoint: [/bin/sh, /assay/ensure-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: assay
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    networks: [backend]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: assay
      # It has no sign-in, so it publishes no port. The API shows it to instance admins, under this path.
      TEMPORAL_UI_PUBLIC_PATH: /-/temporal
    depends_on:
      temporal: { condition: service_healthy }

  api:
    <<: *assay
    command: [api]
    environment: *assay-settings
    ports: ["${ASSAY_BIND:-127.0.0.1}:${ASSAY_PORT:-4180}:4180"]
    volumes: ["api:/var/lib/assay"]
    healthcheck: *assay-ready
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }

  # Only builds the image that workers start jails from.
  jail-image:
    image: assay-jail:compose
    pull_policy: build
    build:
      context: docker
      dockerfile: jail.Dockerfile
    entrypoint: ["true"]
    network_mode: none

  worker:
    <<: *assay
    command: [worker]
    environment:
      <<: *assay-settings
      ASSAY_WORKER_PORT: 4180
      ASSAY_JAIL: docker
      ASSAY_JAIL_IMAGE: ${ASSAY_JAIL_IMAGE:-assay-jail:compose}
      DOCKER_HOST: unix:///run/docker.sock
    group_add: ["${DOCKER_GID:?set it in .env}"]
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/run/docker.sock
      # Unnamed, so that each worker has git mirrors of its own.
      - /var/lib/assay
    healthcheck: *assay-ready
    # Keep this above ASSAY_SHUTDOWN_SECONDS.
    stop_grace_period: 2m
    deploy:
      replicas: ${ASSAY_WORKERS:-1}
    depends_on:
      api: { condition: service_healthy }
      jail-image: { condition: service_completed_successfully }

networks:
  # Any user of the machine can reach a container on an ordinary network. On this one the machine has no address.
  backend:
    internal: true
    driver_opts:
      com.docker.network.bridge.inhibit_ipv4: "true"

volumes:
  postgres:
  api:
