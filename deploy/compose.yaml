# Chimein and NapCat, for QQ. The steps are in docs/running.md.
name: chimein

x-service: &service
  restart: unless-stopped
  logging:
    driver: local
    options: { max-size: 10m, max-file: "5" }

services:
  chimein:
    <<: *service
    build: ..
    init: true
    stop_grace_period: 20s
    volumes:
      - ./bot:/bot
    ports:
      # The console and /healthz. Docker's ports go past a firewall, so keep the address.
      - 127.0.0.1:5140:5140

  napcat:
    <<: *service
    image: mlikiowa/napcat-docker:latest
    environment:
      NAPCAT_UID: "1000"
      NAPCAT_GID: "1000"
    volumes:
      - ./napcat/config:/app/napcat/config
      - ./napcat/qq:/app/.config/QQ
    ports:
      # NapCat's own page, for signing in. Only Chimein reaches its OneBot port.
      - 127.0.0.1:6099:6099
