import environ

from hippocampus import data_folder

env = environ.Env()
env.prefix = "HIPPOCAMPUS_"

DATA_DIR = data_folder.prepare()
PUBLIC_URL = env.str("PUBLIC_URL", "").strip().rstrip("/")
