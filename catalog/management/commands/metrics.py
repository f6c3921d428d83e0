from catalog.management.base import ViewCommand
from catalog.views import metrics


class Command(ViewCommand):
    view = metrics.VIEW
