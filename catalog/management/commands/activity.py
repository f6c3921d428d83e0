from catalog.management.base import ViewCommand
from catalog.views import activity


class Command(ViewCommand):
    view = activity.VIEW
