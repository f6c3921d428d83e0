#!/usr/bin/env python
"""`python manage.py X` is `evh X`."""

from evh_site.cli import main

if __name__ == "__main__":
    main()
