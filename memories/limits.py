"""The stated limits. The client reads them too, so this imports nothing."""

NAME_CHARS = 200
PROJECT_CHARS = 100
REMOTE_CHARS = 500
REMOTES = 200  # named in one request
DESCRIPTION_CHARS = 1_000
BODY_CHARS = 100_000
NOTE_CHARS = 4_000
ORIGIN_CHARS = 1_000
LABEL_CHARS = 200  # a branch, an agent session, an origin key
TAG_CHARS = 100
TAGS = 50
TRIGGERS = 50
TRIGGER_CHARS = 500
WATCHED = 5_000  # memories with triggers, in one project and `team`
TRIGGERED = 200  # memories for one action
LOST_REQUESTS = 50
CITATIONS = 20
CITATION_CHARS = 8_000
LINKS = 200
HALF_LIFE_DAYS = 36_500

QUERY_CHARS = 4_000
PROMPT_CHARS = 100_000
RESULTS = 100
BATCH = 500
REQUEST_BYTES = 10 * 1024 * 1024
JSON_DEPTH = 32
