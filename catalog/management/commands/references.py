from catalog.management.base import ViewCommand
from catalog.views import references


class Command(ViewCommand):
    view = references.VIEW
