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
voce vou vao ir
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
abstraction access account admin agent alert ambiente answer api app approval architecture argument
armazenamento arquivo array artifact assert async attribute audit autenticacao auth backend backfill backup
banco batch benchmark biblioteca billing binary boolean bot branch browser bucket bug build bullet bundle
cabecalho cache cadastro callback campo cd centavos cents exportacao importacao certificate chamada
changelog chave checkout ci class classe cli client cliente cluster code codebase codigo column coluna
comando comentario command comment commit compile component componente concise conexao config configuracao
connection console constant consulta container controller convention cookie copy coverage cpu credencial
credential css currency cursor customer dados dashboard data database dataclass date db debug default delete
dependencia dependency deploy deployment desenvolvimento dev diff dinheiro directory diretorio disk doc docs
docstring documentacao domain driver edit email emoji encrypt endpoint english enum env environment erro
error esquema event excecao exception explain explanation explicacao export fatura feature fetch ficheiro
field fila file filename fixture flag float folder font format formatter framework frontend funcao function
fuso gateway generated git github handler hardcode hash header helper homologacao hook host hotfix html http
id image import indent index indice infra ingles input install integer integration inteiro interface invoice
issue job key label latency layer legacy lib library limit lint linter locale lock lockfile log logger
logging login main master memory mensagem merge message method metodo metric middleware migracao migracoes
migration mock model modelo module modulo money monitor name naming network node nome null object order
output package pacote pagamento pagination parameter parser password pasta patch path payload payment pedido
permissao permission pipeline plugin pod policy pool port porta portugues pr preco price print prod producao
production project projeto prompt props protocol proxy pull push query queue quota quote rebase refactor
refund regex region registry relatorio release replica reply repo report repository request requisicao
requisicoes response resposta resumo retry review revisao rollback rota route row runtime sandbox schema
script sdk secret segredo semicolon senha server service servico servidor sessao session setting shell
sistema snapshot socket spec squash ssh stack staging storage string suite summarise summary sync syntax tab
tabela table tag tela template tenant tentativa terse test teste thread ticket timeout timestamp timezone
tipo token tool trace transacao transaction type ui upgrade upload url user usuario validacao validation
valor variable variaveis variavel vendor verbose versao version view webhook worker workflow
"""

WORK_WORDS = frozenset(_WORK_WORDS.split())
STOP_WORDS = frozenset(_STOP_WORDS.split())
TECHNOLOGIES = frozenset(_TECHNOLOGIES.split())
