from urllib.parse import urlsplit

from sightbench.core.environment import flag, number, text
from sightbench.core.errors import Refusal
from sightbench.core.home import stored_secret_key
from sightbench.site.settings.location import HOME, SITE_URL

DEBUG = False
SECRET_KEY = text("SECRET_KEY") or stored_secret_key(HOME)
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *text("ALLOWED_HOSTS").replace(",", " ").split(),
]
CORS_FROM_OUTSIDE = flag("SIGHTBENCH_CORS", default=bool(SITE_URL))
CORS_FROM_INSIDE = flag("SIGHTBENCH_CORS", default=False)

if SITE_URL:
    _address = urlsplit(SITE_URL)
    if not _address.hostname or _address.path:
        raise Refusal(f"SIGHTBENCH_URL is {SITE_URL!r}. Give it as https://HOST, with no path.")
    ALLOWED_HOSTS.append(_address.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL.lower()]
    if _address.scheme == "https":
        # The web server speaks plain HTTP to a proxy, which ends TLS and sets this header.
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        ALLAUTH_TRUSTED_PROXY_COUNT = int(number("SIGHTBENCH_PROXIES", 1))
        SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
        SECURE_REDIRECT_EXEMPT = ["^health/", "^metrics$"]
        SECURE_HSTS_SECONDS = 180 * 86_400
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
