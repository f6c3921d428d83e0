from catalog.management.base import ViewCommand
from catalog.views import runs_list


class Command(ViewCommand):
    view = runs_list.VIEW
