from catalog.management.base import ViewCommand
from catalog.views.changes import VIEW


class Command(ViewCommand):
    view = VIEW
