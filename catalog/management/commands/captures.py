from catalog.management.base import ViewCommand
from catalog.views import captures


class Command(ViewCommand):
    view = captures.VIEW
