from catalog.management.base import ViewCommand
from catalog.views.history import VIEW


class Command(ViewCommand):
    view = VIEW
