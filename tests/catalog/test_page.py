"""The page in headless Chromium. APPLICATION_CONNECTOR_SCREENSHOT names a file for the docs' picture."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from application_connector.sandbox.catalog import sample_applications
from application_connector.sandbox.workspace import LOOPBACK
from tests.harness.catalog import offering, service
from tests.harness.waiting import eventually

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = "<img src=x onerror=\"document.title='ran'\"></td><script>document.title='ran'</script>"


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_the_page_searches_copies_and_shows_text_as_text(catalog, cluster):
    for application in sample_applications():
        cluster.apply(application)
    catalog.start().wait_until_ready()

    with sync_playwright() as playwright:
        only_loopback = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[only_loopback, "--disable-quic"])
        permissions = ["clipboard-read", "clipboard-write"]
        page = browser.new_page(viewport={"width": 1200, "height": 660}, permissions=permissions)
        page.goto(catalog.url)
        rows = page.locator("tbody tr")
        expect(rows).to_have_count(6)
        expect(rows.filter(has_text="在庫")).to_contain_text("no ASCII letter or digit")
        if picture := os.environ.get("APPLICATION_CONNECTOR_SCREENSHOT"):
            page.screenshot(path=picture)

        page.get_by_label("Search").fill("COMMERCE v2")
        expect(page.get_by_role("status")).to_have_text("1 of 6 APIs.")
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()").endswith(":8082/commerce/orders/orders-v2")

        cluster.apply(offering("odd", service(MARKUP, description=MARKUP)))
        eventually(lambda: catalog.records("application=odd"))
        page.reload()
        expect(rows.filter(has_text="odd").locator("td").nth(1)).to_have_text(MARKUP * 2)
        assert (page.title(), page.locator("tbody img, tbody script").count()) == ("Connected APIs", 0)
        browser.close()
