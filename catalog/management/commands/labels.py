from catalog.management.base import ViewCommand
from catalog.views import labels


class Command(ViewCommand):
    view = labels.VIEW
