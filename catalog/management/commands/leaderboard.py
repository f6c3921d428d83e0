from catalog.management.base import ViewCommand
from catalog.views import leaderboard


class Command(ViewCommand):
    view = leaderboard.VIEW
