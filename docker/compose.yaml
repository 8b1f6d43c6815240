name: tkr-search

x-tkr: &tkr
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  user: ${TKR_USER:-1000:1000}
  environment: &store
    TKR_STORE: http://elasticsearch:9200/posts
  volumes:
    - models:/models
    - ${TKR_DATA:-../examples}:/data
  depends_on:
    elasticsearch:
      condition: service_healthy

services:
  elasticsearch:
    image: elasticsearch:8.19.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false" # no password, hence the port on loopback only
      ES_JAVA_OPTS: -Xms${TKR_ES_HEAP:-1g} -Xmx${TKR_ES_HEAP:-1g}
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - posts:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 60s

  tkr:
    <<: *tkr
    profiles: [cli]

  tkr-gpu:
    <<: *tkr
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  web:
    <<: *tkr
    profiles: [web]
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *store
      # Passed on if set. Marking it as required here would stop every other service without it.
      TKR_TOKEN:
    ports:
      - 127.0.0.1:8000:8000

volumes:
  posts:
  models:
