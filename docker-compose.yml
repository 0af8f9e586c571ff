# The whole stack. docs/workers.md says what goes in .env.
x-synergy: &synergy
  build: .
  init: true
  restart: unless-stopped
  environment:
    SYNERGY_DATABASE_URL: postgresql://synergy:${POSTGRES_PASSWORD:?Set it to letters and digits}@postgres/synergy
    SYNERGY_CHROMA_URL: http://chroma:8000
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set it to at least 8 characters}
    SYNERGY_TOKEN: ${SYNERGY_TOKEN:?Set it to at least 16 characters}
    SYNERGY_MODEL: ${SYNERGY_MODEL:-}
    SYNERGY_RATE_LIMIT: ${SYNERGY_RATE_LIMIT:-}
    SYNERGY_SEED: ${SYNERGY_SEED:-}
    SYNERGY_REGISTRY: ${SYNERGY_REGISTRY:-}
    SYNERGY_REGISTRY_TOKEN: ${SYNERGY_REGISTRY_TOKEN:-}
    SYNERGY_AGENT_HOSTS: ${SYNERGY_AGENT_HOSTS:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    TAVILY_API_KEY: ${TAVILY_API_KEY:-}
  depends_on:
    postgres: {condition: service_healthy}
    neo4j: {condition: service_healthy}
    chroma: {condition: service_healthy}

services:
  console:
    <<: *synergy
    command: serve --host 0.0.0.0
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - console:/home/synergy/.synergy
      - models:/home/synergy/.cache
    healthcheck:
      test: [CMD, bash, -c, ": > /dev/tcp/127.0.0.1/8765"]
      interval: 5s
      retries: 30

  worker:
    <<: *synergy
    command: worker
    deploy:
      replicas: 3
    volumes:
      - models:/home/synergy/.cache
    healthcheck:
      # A worker touches this file each time that it has looked at the queue.
      test: find .synergy/locks/.worker -mmin -1 | grep -q .
      interval: 5s
      retries: 30

  postgres:
    image: postgres:15
    restart: unless-stopped
    ports:
      - 127.0.0.1:5432:5432
    environment:
      POSTGRES_USER: synergy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username synergy
      interval: 5s
      retries: 30

  chroma:
    image: chromadb/chroma:1.5.9
    restart: unless-stopped
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - chroma:/data
    healthcheck:
      test: [CMD, bash, -c, ": > /dev/tcp/127.0.0.1/8000"]
      interval: 5s
      retries: 30

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    ports:
      - 127.0.0.1:7687:7687
      - 127.0.0.1:7474:7474
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - neo4j:/data
    healthcheck:
      test: wget --quiet --spider http://localhost:7474
      interval: 5s
      retries: 30

volumes:
  console:
  models:
  postgres:
  chroma:
  neo4j:
