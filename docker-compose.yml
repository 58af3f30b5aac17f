# Engram beside the official Neo4j image. Choose a password first, and keep it:
#
#   echo "NEO4J_PASSWORD=$(openssl rand -hex 16)" >> .env
#   docker compose up --detach --wait
#   docker compose exec engram cat /data/credentials.json

services:
  engram:
    build: .
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set it in .env, to 8 or more letters and digits}
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - engram:/data
    depends_on:
      neo4j:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 1m

  neo4j:
    image: neo4j:2026.08.1-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD}
      # By default Neo4j reports usage and announces itself on the local network.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Neo4j Browser loads analytics and fonts from outside, even with telemetry off.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';
        connect-src 'self' ws://localhost:7687 ws://127.0.0.1:7687
      NEO4J_db_query_default__language: CYPHER_25
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 512m
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474"]
      interval: 5s
      start_period: 2m
    restart: unless-stopped
    stop_grace_period: 1m

volumes:
  engram:
  neo4j:
