from catalog.management.base import ViewCommand
from catalog.views import goals


class Command(ViewCommand):
    view = goals.VIEW
