"""Settings. There is no database: a project's files are the only data."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside this package; a checkout has them one level up.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = "unused: nothing is signed, and there are no sessions"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
DATABASES: dict[str, object] = {}
TIME_ZONE = "UTC"
USE_I18N = False

# catalog comes before django_distill, whose `distill` command it wraps.
INSTALLED_APPS = ["catalog", "inspector", "django_distill"]
ROOT_URLCONF = "evh_site.urls"
MIDDLEWARE = ["evh_site.middleware.guard"]
APPEND_SLASH = False
TEMPLATES_DIR = _ASSETS / "templates"
TEMPLATES = [
    {"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [TEMPLATES_DIR]}
]
STATIC_URL = "/static/"
STATIC_ROOT = _ASSETS / "static"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "loggers": {
        "django.request": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
        "django.server": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
    },
}
