from catalog.management.base import ViewCommand
from catalog.views import arms


class Command(ViewCommand):
    view = arms.VIEW
