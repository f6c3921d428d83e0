from catalog.management.base import ViewCommand
from catalog.views import rounds


class Command(ViewCommand):
    view = rounds.VIEW
