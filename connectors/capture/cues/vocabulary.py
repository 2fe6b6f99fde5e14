"""Words that say nothing of a subject, names that people type in lower case, and words of the trade."""

_STOP_WORDS = """
about actually add after again ah all already also always am an and any anything anyway are as at back be
because been before being better both btw but by call can cannot change changed could did do does doing done
each else even ever every everything fine first fix for forget from get gets go goes going good got great
had has have here hmm how idea if in instead into is it its just keep know lets like looks make makes maybe
me mind more much must my nah need needs never new no nope not now of off oh ok okay on once one only or
other our out over perfect please put rather really right run said same say scratch second sense set shall
should since so some something sorry sounds still stuff suggest sure than thank thanks that the their them
then there these they thing things think this those though thought through to too up us use used uses using
very wait want was way we well were what when where whether which while who why will with without work works
would yeah yep yes you your acho agora ai ainda alias antes ao aos aqui assim ate beleza bem bom bora cada
certo coisa com como da das de deixa dela dele depois dessa desse deve dos ela ele eh em entao era esquece
essa esse esta estao este eu falei favor faz fazer fica foi gente isso isto ja la mais mas melhor mesmo meu
minha muito na nada nao nas nem nessa nesse nos nossa nosso num numa nunca obrigado onde os ou para pela
pelo pensando pode podemos por porque posso precisa qual quando que quer se sem sempre ser seu sim somente
sua sugiro ta tambem tem ter toda todas todo todos tudo um uma usa usamos usar vai valeu vamos verdade vez
voce vou
"""
_TECHNOLOGIES = """
aiohttp airflow alembic alpine angular ansible apollo argocd argon2 asyncio auth0 avro aws axios azure babel
bazel bcrypt bigquery biome bitbucket boto3 bullmq bun caddy cargo cassandra celery circleci clickhouse
cloudflare cloudfront cognito conda cron csv cypress dagster datadog dayjs dbt debian deno django docker
dramatiq drizzle duckdb dynamodb ecs elasticsearch elixir envoy esbuild eslint fargate fastapi fastify
firebase flake8 flask flutter flyway gcp gin gitlab golang gorm gradle grafana graphql grpc gunicorn haproxy
helm heroku hibernate htmx httpx isort istio java javascript jenkins jest jotai jquery json jsonb junit jwt
k8s kafka keycloak knex kotlin kubernetes lambda laravel liquibase lodash loguru loki luxon mariadb maven
meilisearch memcached minio mobx mocha mongo mongodb mongoose monorepo msw mypy mysql nats nestjs netlify
nextjs nginx nix npm numpy nuxt oauth oidc okta openapi opensearch opentelemetry orm pandas parquet
pgbouncer pgvector php pino pip pipenv playwright pnpm podman poetry polars postgres postgresql prettier
prisma prometheus protobuf pulumi puppeteer pydantic pyright pytest python rabbitmq rails rds react redis
redshift redux rollup rq rspec rubocop ruby ruff rust s3 saml sass selenium sendgrid sentry sequelize ses
sidekiq snowflake sns sql sqlalchemy sqlc sqlite sqlx sqs sse storybook stripe structlog supabase svelte
swift swr systemd tailwind terraform testcontainers tokio toml traefik trpc turborepo twilio typeorm
typescript ubuntu ulid unittest utc uuid uv uvicorn valkey vault vercel vite vitest vue webpack websocket
websockets winston xml yaml yarn zap zod zustand
"""
_WORK_WORDS = """
abstraction access account admin agent alert answer api app approval architecture argument array artifact
assert async attribute audit auth backend backfill backup batch benchmark billing binary boolean bot branch
browser bucket bug build bullet bundle cache callback cd certificate changelog checkout ci class cli client
cluster code codebase column command comment commit compile component concise config connection console
constant container controller convention cookie copy coverage cpu credential css currency cursor customer
dashboard data database dataclass date db debug default delete dependency deploy deployment dev diff
directory disk doc docs docstring domain driver edit email emoji encrypt endpoint english enum env
environment error event exception explain explanation export feature fetch field file filename fixture flag
folder font format formatter framework frontend function gateway generated git github handler hardcode hash
header helper hook host hotfix html http id image import indent index infra input install integer
integration interface invoice issue job key label latency layer legacy lib library limit lint linter locale
lock lockfile log logger logging login main master memory merge message method metric middleware migration
mock model module monitor name naming network node null object order output package pagination parameter
parser password patch path payload payment permission pipeline plugin pod policy pool port pr price print
prod production project prompt props protocol proxy pull push query queue quota quote rebase refactor refund
regex region registry release replica reply repo report repository request response retry review rollback
route row runtime sandbox schema script sdk secret semicolon server service session setting shell snapshot
socket spec squash ssh stack staging storage string suite summarise summary sync syntax tab table tag
template tenant terse test thread ticket timeout timestamp timezone token tool trace transaction type ui
upgrade upload url user validation variable vendor verbose version view webhook worker workflow ambiente
armazenamento arquivo autenticacao banco biblioteca cabecalho cadastro campo chamada chave classe cliente
codigo coluna comando comentario componente conexao configuracao consulta credencial dados dependencia
desenvolvimento diretorio documentacao erro esquema excecao explicacao fatura ficheiro fila funcao fuso
homologacao indice ingles mensagem metodo migracao migracoes modelo modulo nome pacote pagamento pasta
pedido permissao porta portugues preco producao projeto relatorio requisicao requisicoes resposta resumo
revisao rota segredo senha servico servidor sessao sistema tabela tela tentativa teste tipo transacao
usuario validacao valor variavel variaveis versao
"""

WORK_WORDS = frozenset(_WORK_WORDS.split())
STOP_WORDS = frozenset(_STOP_WORDS.split())
TECHNOLOGIES = frozenset(_TECHNOLOGIES.split())
