from catalog.management.base import ViewCommand
from catalog.views import trace


class Command(ViewCommand):
    view = trace.VIEW
