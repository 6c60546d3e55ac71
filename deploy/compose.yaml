# PostgreSQL, a server and a worker. docs/running.md says how to make deploy/.env for it.
name: headroom

x-headroom: &headroom
  build:
    context: ..
    dockerfile: deploy/Containerfile
  # Any other setting may go in this file too.
  env_file: .env
  environment:
    DATABASE_URL: postgresql://headroom:${POSTGRES_PASSWORD:?set it in .env}@database/headroom
    HEADROOM_SECRET_KEY: ${HEADROOM_SECRET_KEY:?set it in .env}
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 45s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *headroom
    # Loopback only: put a TLS proxy in front.
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *headroom
    command: [worker]
    # A worker has no port to ask.
    healthcheck:
      disable: true

  database:
    image: docker.io/library/postgres:15-bookworm
    environment:
      POSTGRES_USER: headroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # By TCP, because the server that first fills the volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=headroom]
      interval: 5s
      retries: 24

volumes:
  database:
