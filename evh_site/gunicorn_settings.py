"""What gunicorn needs to run evh: `gunicorn -c python:evh_site.gunicorn_settings`."""

wsgi_app = "evh_site.asgi:application"
worker_class = "asgi"
# The project is listed once, before any worker starts, so a refusal stops the server at once.
preload_app = True
control_socket_disable = True  # it would be made in the home folder
limit_request_line = 8190  # so that our own limit on a query answers first, in words
forwarded_allow_ips = ""  # evh decides whom to believe
graceful_timeout = 10
