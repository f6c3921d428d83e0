from catalog.management.base import ViewCommand
from catalog.views import search


class Command(ViewCommand):
    view = search.VIEW
