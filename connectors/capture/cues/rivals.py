"""Tools that do the same job, one job a line. To choose one for a purpose is to give up another."""

_RIVALS = """\
postgres postgresql mysql mariadb sqlite mongo mongodb dynamodb cassandra firestore supabase redis duckdb
bigquery snowflake redshift clickhouse duckdb
redis memcached valkey lru
kafka rabbitmq sqs nats kinesis pubsub redis
celery rq dramatiq huey arq apscheduler cron sidekiq bullmq temporal airflow dagster prefect
elasticsearch opensearch meilisearch typesense algolia solr postgres
s3 gcs minio r2 blob
aws gcp azure hetzner heroku vercel netlify cloudflare fly render
kubernetes k8s ecs fargate lambda nomad
terraform pulumi cdk cloudformation ansible
jenkins circleci gitlab buildkite
nginx caddy traefik haproxy envoy apache
npm pnpm yarn bun
pip poetry uv pipenv conda pdm
webpack vite esbuild rollup parcel turbopack
eslint biome prettier oxlint
ruff flake8 pylint isort black
jest vitest mocha
pytest unittest
cypress playwright selenium puppeteer
react vue svelte angular htmx
redux zustand jotai mobx
tailwind bootstrap sass
django flask fastapi
fastify express nestjs koa hono
prisma drizzle typeorm sequelize knex
zod yup joi valibot
axios fetch httpx aiohttp requests
moment dayjs luxon
pandas polars spark
rest graphql grpc trpc
websocket websockets sse polling
json yaml toml xml protobuf avro parquet csv
jwt jwts mtls oauth saml cookies
auth0 okta keycloak cognito clerk
bcrypt argon2 argon2id scrypt
uuid uuids uuidv4 uuidv7 ulid ulids bigint
stripe adyen paddle braintree
sendgrid ses postmark mailgun resend
datadog grafana prometheus honeycomb
structlog loguru pino winston
tabs spaces
"""

RIVALS = tuple(frozenset(line.split()) for line in _RIVALS.splitlines())
