from catalog.management.base import ViewCommand
from catalog.views import across


class Command(ViewCommand):
    view = across.VIEW
