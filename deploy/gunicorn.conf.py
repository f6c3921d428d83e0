"""gunicorn -c deploy/gunicorn.conf.py, with the variables of evh.env set."""

import os

from evh_site.gunicorn_settings import *  # noqa: F403

bind = os.environ.get("EVH_BIND", "127.0.0.1:8400")
# Each worker holds its own scores in memory. Over one needs EVH_REDIS_URL.
workers = int(os.environ.get("EVH_WORKERS", "1"))
