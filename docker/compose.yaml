# docker compose -f docker/compose.yaml up --detach
name: voxsync

services:
  voxsync:
    image: voxsync
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Loopback alone, as there is no TLS yet. docs/install.md shows a public address.
    ports:
      - 127.0.0.1:7464:7464
    volumes:
      - data:/var/lib/voxsync
      - backups:/var/backups/voxsync
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
  backups:
