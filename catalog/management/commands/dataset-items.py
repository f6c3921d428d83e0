from catalog.management.base import ViewCommand
from catalog.views import dataset_items


class Command(ViewCommand):
    view = dataset_items.VIEW
