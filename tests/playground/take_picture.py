"""Take the picture of the playground that the README and the manual show."""

from pathlib import Path

import browsing

from knn_scratch.playground import samples
from knn_scratch.playground.lesson_pages import link_to

PICTURE = Path(__file__).parents[2] / "docs" / "figures" / "playground.png"
SCENE = samples.make("blobs", 75, n_classes=3, seed=4).changed(k=9, query=[43, 45])

if __name__ == "__main__":
    with browsing.chromium() as browser, browsing.command("play") as (_, address):
        page = browsing.open_page(browser, address + link_to(SCENE.as_json()), (1600, 900))
        browsing.PointsView(page.locator("body")).settle(["done"])
        page.screenshot(path=PICTURE)
