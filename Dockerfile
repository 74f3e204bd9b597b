# The full image has the compiler that better-sqlite3 falls back on.
FROM node:22-bookworm AS build
# Where GitHub or npm can't be reached: see docs/running.md.
ARG npm_config_registry
ARG npm_config_better_sqlite3_binary_host
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund && npm rebuild better-sqlite3 esbuild
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
# git fetches tool folders and skills, and ps finds the children of an MCP server.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git procps \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app /app
RUN ln -s /app/dist/cli.js /usr/local/bin/chimein && install -d -o node -g node -m 700 /bot
USER node
# .env and data/. Mount the whole folder: a mounted file doesn't follow an editor's save.
WORKDIR /bot
VOLUME /bot
ENV SERVER_HOST=0.0.0.0 SERVER_PORT=5140
# Or glibc keeps the large buffers that drawing a picture has freed, once for each thread.
ENV MALLOC_MMAP_THRESHOLD_=1048576
EXPOSE 5140
HEALTHCHECK --interval=60s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.SERVER_PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
CMD ["chimein", "start"]
