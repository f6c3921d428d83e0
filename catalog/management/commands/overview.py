from catalog.management.base import ViewCommand
from catalog.views import overview


class Command(ViewCommand):
    view = overview.VIEW
