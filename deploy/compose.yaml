# A town with its log in KurrentDB and its projections in MongoDB.
# See docs/operators/deployment.md.
name: veratown

services:
  veratown:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        VERATOWN_FROM: ${VERATOWN_FROM:-source}
    environment:
      VERATOWN_PASSWORD: ${VERATOWN_PASSWORD:?set it to the bot account's password}
      MONGO_PASSWORD: ${MONGO_PASSWORD:?set it to a password of your choice}
    ports: ["127.0.0.1:8420:8420"]
    volumes:
      - type: bind
        source: ./veratown.yaml
        target: /town/veratown.yaml
        read_only: true
        bind: {create_host_path: false}
      - town:/town/data
    networks: [default, storage]
    depends_on:
      eventstore: {condition: service_healthy}
      mongo: {condition: service_healthy}
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  # It has no TLS and no users, so it must stay on the internal network. The
  # service and its volume keep KurrentDB's old name, which existing towns use.
  eventstore:
    image: kurrentplatform/kurrentdb:26.0
    environment:
      KURRENTDB_CLUSTER_SIZE: "1"
      KURRENTDB_INSECURE: "true"
      KURRENTDB_RUN_PROJECTIONS: None
    volumes:
      - eventstore:/var/lib/kurrentdb
    networks: [storage]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:2113/health/live"]
      interval: 5s
      retries: 24
    restart: unless-stopped

  mongo:
    image: mongo:8.0
    environment:
      MONGO_INITDB_ROOT_USERNAME: veratown
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?set it to a password of your choice}
    volumes:
      - mongo:/data/db
    networks: [storage]
    healthcheck:
      test: [CMD, mongosh, --quiet, --eval, "db.adminCommand('ping')"]
      interval: 10s
      retries: 12
    restart: unless-stopped

networks:
  storage:
    internal: true

volumes:
  town:
  eventstore:
  mongo:
