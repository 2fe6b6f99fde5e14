# DOMAIN=memory.example.com docker compose up --detach --build
name: hippocampus

services:
  hippocampus:
    build: ..
    restart: unless-stopped
    environment:
      HIPPOCAMPUS_PUBLIC_URL: https://${DOMAIN:?Set DOMAIN to the name that points at this machine}
    env_file:
      - path: .env
        required: false
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s

  caddy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [hippocampus]
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAM: hippocampus:8765
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  certificates:
