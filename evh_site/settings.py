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

INSTALLED_APPS = ["catalog", "inspector"]
