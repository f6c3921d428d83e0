from catalog.management.base import ViewCommand
from catalog.views.publish_check import VIEW


class Command(ViewCommand):
    view = VIEW
