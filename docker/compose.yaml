# Three replicas that share one store, behind HAProxy on 127.0.0.1:8080.
# export FACEWARP_TOKEN=$(openssl rand -hex 32)
# docker compose -f docker/compose.yaml up --build
name: facewarp

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

# Each replica is a service of its own, so that they can be restarted in turn.
x-replica: &replica
  <<: *hardened
  build: ..
  environment:
    FACEWARP_TOKEN: ${FACEWARP_TOKEN:?export a token that clients must send}
    FACEWARP_SHUTDOWN_DELAY: "5"
    FACEWARP_SHUTDOWN_GRACE: "25"
  # Longer than the delay and the grace together.
  stop_grace_period: 35s
  # The server takes its memory budget from this. It is enough to rig a scan of a million vertices.
  mem_limit: 4g
  volumes:
    - store:/var/lib/facewarp

services:
  replica1: *replica
  replica2: *replica
  replica3: *replica

  balancer:
    <<: *hardened
    image: haproxy:2.6
    depends_on:
      replica1: {condition: service_healthy}
      replica2: {condition: service_healthy}
      replica3: {condition: service_healthy}
    ports:
      - "127.0.0.1:8080:8080"
    stop_grace_period: 35s
    mem_limit: 256m
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro

volumes:
  store:
