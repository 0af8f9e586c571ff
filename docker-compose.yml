# NEO4J_PASSWORD=... docker compose up --wait, then set NEO4J_URI=bolt://localhost:7687
services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - 127.0.0.1:7687:7687
      - 127.0.0.1:7474:7474
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set it to at least 8 characters}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - neo4j:/data
    healthcheck:
      test: wget --quiet --spider http://localhost:7474
      interval: 5s
      retries: 30

volumes:
  neo4j:
