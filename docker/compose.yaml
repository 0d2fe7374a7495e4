# docker compose -f docker/compose.yaml up --build
name: facewarp

services:
  facewarp:
    build: ..
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      - store:/var/lib/facewarp
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    # Longer than --shutdown-grace, so that running work can finish.
    stop_grace_period: 30s

volumes:
  store:
