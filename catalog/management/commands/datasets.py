from catalog.management.base import ViewCommand
from catalog.views import datasets


class Command(ViewCommand):
    view = datasets.VIEW
