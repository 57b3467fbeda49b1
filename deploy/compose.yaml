# Copy example.env to .env, fill it in, and run `docker compose up --build --detach`. See docs/deployment.md.
name: turnmark

x-turnmark: &turnmark
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://turnmark:${POSTGRES_PASSWORD:?set it in .env}@database/turnmark
    REDIS_URL: redis://broker:6379/0
  volumes: [data:/data]
  networks: [front, back]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *turnmark
  build: {context: .., dockerfile: deploy/Dockerfile, target: models}
  # The web server migrates the database before it answers.
  depends_on:
    web: {condition: service_healthy}
  # A process's niceness counts only inside its container. The web server has the default, 1024.
  cpu_shares: 512

x-training: &training
  <<: *worker
  command: [worker, --queue, training]
  cpu_shares: 64

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      TURNMARK_URL: ${TURNMARK_URL:?set it in .env}
      TURNMARK_TLS: ${TURNMARK_TLS:?set it in .env}
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, ./certificates:/certificates:ro, proxy:/data]
    networks: [front]

  web:
    <<: *turnmark
    build: {context: .., dockerfile: deploy/Dockerfile, target: web}
    command: [serve, --host, 0.0.0.0, --no-workers]
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 5m

  light:
    <<: *worker
    build: {context: .., dockerfile: deploy/Dockerfile, target: web}
    command: [worker, --queue, light, --no-proposals]
    hostname: light

  proposals:
    <<: *worker
    command: [worker, --queue, proposals]
    hostname: proposals

  training-gpu:
    <<: *training
    profiles: [gpu]
    hostname: training-gpu
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  training-cpu:
    <<: *training
    profiles: [cpu]
    hostname: training-cpu

  database:
    image: postgres:15
    restart: unless-stopped
    # An error's details, or the statement behind it, could quote a conversation.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: turnmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    shm_size: 256mb
    volumes: [database:/var/lib/postgresql/data]
    networks: [back]
    healthcheck:
      # Over TCP, which the image's first, passing start does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, turnmark]
      interval: 5s

  broker:
    image: redis:7.2
    restart: unless-stopped
    # It holds only job numbers, and whatever it loses is sent again.
    command: [redis-server, --save, ""]
    networks: [back]

networks:
  front:
  back: {internal: true}

volumes:
  data:
  database:
  proxy:
