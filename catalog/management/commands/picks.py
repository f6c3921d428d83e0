from catalog.management.base import ViewCommand
from catalog.views import picks


class Command(ViewCommand):
    view = picks.VIEW
