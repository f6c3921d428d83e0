from catalog.management.base import ViewCommand
from catalog.views import validate


class Command(ViewCommand):
    view = validate.VIEW
