# Two gateway replicas behind nginx, sharing Valkey and PostgreSQL. See docs/operations.md.
name: webseam

services:
  balancer:
    image: nginx:1.28-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      gateway: { condition: service_healthy }
    restart: unless-stopped

  gateway:
    build: { context: .., dockerfile: deploy/Dockerfile }
    deploy: { replicas: 2 }
    environment:
      WEBSEAM_CONFIG: /etc/webseam/config.toml
      WEBSEAM_STORE_URL: valkey://valkey:6379/0
      WEBSEAM_SITE_URL: postgresql://webseam@postgres/webseam
      PGPASSWORD: &password ${POSTGRES_PASSWORD:-webseam} # Its port is not published.
      TEAM_KEY: ${TEAM_KEY:?Set TEAM_KEY to a secret that clients will send}
      UPSTREAM_API_KEY: ${UPSTREAM_API_KEY:?Set UPSTREAM_API_KEY to the model vendor's key}
      TAVILY_API_KEY: ${TAVILY_API_KEY:-}
    volumes: ["./config.toml:/etc/webseam/config.toml:ro"]
    depends_on: [valkey, postgres]
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 5m # Open answers are finished first.
    restart: unless-stopped

  valkey:
    image: valkey/valkey:8-alpine
    # Nothing needs saving to disk. When it is full, what was used longest ago goes first. The
    # counters of limits have no expiry, so only an allkeys policy would evict them.
    command: [valkey-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
    restart: unless-stopped

  # The site index. Fill it with: docker compose run --rm gateway index URL
  postgres:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: webseam
      POSTGRES_PASSWORD: *password
    volumes: ["index:/var/lib/postgresql/data"]
    restart: unless-stopped

volumes:
  index:
