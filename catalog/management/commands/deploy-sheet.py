from catalog.management.base import ViewCommand
from catalog.views import deploy_sheet


class Command(ViewCommand):
    view = deploy_sheet.VIEW
