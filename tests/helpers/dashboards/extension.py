from tests.helpers.dashboards.busola import Page
from tests.helpers.dashboards.shipped import EXTENSIONS

EXTENSION = EXTENSIONS["applicationconnectors"]


def view(resource, events=(), evaluated=None):
    return Page(resource, events, evaluated).view(EXTENSION)
