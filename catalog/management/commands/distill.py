"""django-distill's own command, for the project that `EVAL_HOME` names."""

from typing import Any

from django.core.management.base import CommandError
from django_distill.management.commands import distill

from catalog.errors import Refusal
from catalog.export.active import active


class Command(distill.Command):  # type: ignore[misc]
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if options["subcommand"] not in (None, "help"):
                active().site.main_paths()  # refuse now, before the output folder is emptied
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        # The stylesheet and scripts are files of the site like any page: nothing is collected.
        super().handle(*args, **options | {"collectstatic": False, "exclude_staticfiles": True})
